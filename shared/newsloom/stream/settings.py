from typing import Annotated

import msgspec

from newsloom.section import Section


class StreamSettings(Section, frozen=True):
    # How many of the latest stories stay in memory.
    window: Annotated[int, msgspec.Meta(ge=16, le=10_000_000)] = 250_000
