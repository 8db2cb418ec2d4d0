"""Stories that come whole with a call, to a service that does not otherwise analyse any."""

import asyncio
from typing import TYPE_CHECKING

from newsloom.config import Config
from newsloom_services.runtime.warm_up import STORIES

if TYPE_CHECKING:
    from newsloom.analyser import Analyser


class RawStories:
    """The dictionaries are loaded by the first such call, which keeps an idle process small."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._loading = asyncio.Lock()
        self.loaded: Analyser | None = None

    async def analyser(self) -> "Analyser":
        if not self.loaded:
            async with self._loading:
                self.loaded = self.loaded or await asyncio.to_thread(self._load)
        return self.loaded

    def _load(self) -> "Analyser":
        from newsloom.analyser import Analyser

        analyser = Analyser(self._config)
        for story in STORIES:
            analyser(story)
        return analyser
