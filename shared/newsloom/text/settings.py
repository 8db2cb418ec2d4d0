from typing import Annotated, Literal

import msgspec

from newsloom.section import Count, Section

Word = Annotated[str, msgspec.Meta(pattern=r"[^\W_]", max_length=32)]


class TextSettings(Section, frozen=True):
    # How much of a story's body is read, since news says what happened first. Chinese says more
    # in fewer characters, and half as many are read.
    max_characters: Count = 4000
    # Whether bylines, datelines, captions, addresses and footers are left out.
    remove_boilerplate: bool = True
    # The user's own words and names, each kept in one piece, and what each is.
    words: dict[Word, Literal["person", "place", "organisation", "content"]] = {}  # noqa: RUF012
