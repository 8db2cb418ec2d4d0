"""Dropping a reporter's sign-off, such as "JACK SMITH A. B. C. NEWS", from a broadcast."""

import re

# TDT's broadcasters, as its file names have them.
STATIONS = frozenset(("ABC", "CNN", "MNB", "NBC", "PRI", "VOA"))

# A sign-off lies within this many characters of the end.
_TAIL = 160
_SPELLED = "|".join(
    r"\.? ?".join(name) + r"\.?" for name in ("abc", "cnn", "msnbc", "nbc", "pri", "voa")
)
_STATION = rf"\b(?:{_SPELLED}|voice of america)(?![\w']),?"
# "He told CNN that ..." is news, and so is what follows it.
_NOT_CITED = r"(?<!told )(?<!tells )(?<!to )"
_NAME = r"\b[\w'-]+ (?:\w\. )?[\w'-]+,?"
# The name runs into the station's, or stands alone between two silences.
_REPORTER = rf"(?:\b(?:this is|i'm|i am) )?{_NAME} (?:reporting,? )?(?:for )?|(?<=\n){_NAME}\n"
_SIGN_OFF = re.compile(rf"(?:{_REPORTER})?{_NOT_CITED}{_STATION}(?:\s\S+){{0,4}}$", re.IGNORECASE)


def without_sign_off(sentences: list[list[str]]) -> list[list[str]]:
    """Drop a station's name near the end, the reporter's name before it, and the place after."""
    text = "\n".join(map(" ".join, sentences))
    match = _SIGN_OFF.search(text, max(0, len(text) - _TAIL))
    if not match or not match.start():
        return sentences
    return [line.split() for line in text[: match.start()].splitlines()]
