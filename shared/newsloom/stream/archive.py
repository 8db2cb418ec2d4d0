"""The text of a pipeline's stories, for linking those that its window cannot speak for."""

from dataclasses import fields

import msgspec

from newsloom.story import Story
from newsloom.stream.scratch import ScratchDatabase

_FIELDS = [field.name for field in fields(Story) if field.init]


class StoryArchive(ScratchDatabase):
    def __init__(self) -> None:
        super().__init__("CREATE TABLE stories (id TEXT PRIMARY KEY, story BLOB)")

    def put(self, story: Story) -> None:
        values = {name: getattr(story, name) for name in _FIELDS if name != "metadata"}
        query = "INSERT OR REPLACE INTO stories VALUES (?, ?)"
        self._execute(query, (story.id, msgspec.msgpack.encode(values)))

    def get(self, story_id: str) -> Story | None:
        query = "SELECT story FROM stories WHERE id = ?"
        rows = self._execute(query, (story_id,))
        return Story(**msgspec.msgpack.decode(rows[0][0])) if rows else None

    def delete(self, story_id: str) -> None:
        self._execute("DELETE FROM stories WHERE id = ?", (story_id,))
