"""What a user may say about their files, where the files do not say it themselves."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Literal

from newsloom.errors import InvalidConfigError
from newsloom.formats.fields import STORY_FIELDS

DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    # A key of `registry.FORMATS`; by default told from the file's name and first bytes.
    format: str | None = None
    encoding: str | None = None
    # The zone of times that name none.
    timezone: tzinfo = UTC
    # How to read 03/04/2020.
    date_order: DateOrder | None = None
    # Pairs of a story's field and the column or key that holds it.
    fields: tuple[tuple[str, str], ...] = ()
    # In TDT's broadcast files, a pause of more than this many seconds ends a sentence.
    silence: float = 0.5

    def __post_init__(self) -> None:
        for field, _ in self.fields:
            if field not in STORY_FIELDS:
                raise InvalidConfigError(
                    f"a story has no field {field!r}; its fields are {', '.join(STORY_FIELDS)}"
                )


DEFAULTS = ReadOptions()
