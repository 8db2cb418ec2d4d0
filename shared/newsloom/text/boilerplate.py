"""Leave out what an outlet adds to a story: it makes unrelated stories look alike.

The rules go by form and know no outlet. Each pattern reads a bounded stretch of text, or starts
at a literal, which keeps them both quick and linear.
"""

import re

_HEAD_LINES = 6
_TAIL_LINES = 4
_SHORT_LINE = 120

_ADDRESS = re.compile(r"(?:https?://|www\.|pic\.\w{1,20}\.com/)[!-~]*")
_TITLE_SUFFIX = re.compile(r"(?: [-–—] | ?[|｜_] ?|(?<=[^\x00-\x7f])[-—]+)([^-–—|｜_]{2,40})$")
_CAPITALISED = re.compile(r"(?:[A-Z0-9][\w.&'’!]*+(?: (?:of |the )?|$)){1,5}")
_OUTLET = re.compile(
    r"^[A-Z][!-~]*$|\b(?:News|Times|Post|Journal|Tribune|Herald|Daily|Press|Online|TV)\b"
    r"|(?:网|網|日报|日報|时报|時報|晚报|新闻|新聞|资讯|資訊|频道|頻道|财经|財經|在线|客户端)$"
)
_TIMESTAMP = (
    r"\d{4}[-/年] ?\d\d?[-/月] ?\d\d?日?[\dT:.Z+ ]*$"
    r"|(?:\w+,? )?(?:\d\d? )?[A-Z][a-z]{2,8}\.? (?:\d\d?, )?\d{4}(?:\W.{0,24})?$"
)
_CREDIT = (
    r"(?:By|BY|Written by|Posted|Published|Updated|Last [Uu]pdated|Photo|Image|Copyright|©)\b"
    r"(?! (?:the|a|an|then|now|\d+,) )"
    r"|[（(【]?(?:本报)?(?:记者|記者|作者|来源|來源|责任编辑|責任編輯|责编|编辑|編輯|编译|編譯|撰文|发稿|审校"
    r"|图片版权|圖片版權|图片来源|圖片來源|原标题)[ :：/|]"
)
_HEAD_LINE = re.compile(f"{_TIMESTAMP}|{_CREDIT}")
_FOOTER = re.compile(
    f"{_CREDIT}|(?:Follow|Contact|Reach|Email) .*(?:@|Twitter)|(?:Subscribe|Sign up) (?:to|for) "
    r"|Click here|Read (?:more|or)\b|Share this|[(（]?(?:Additional r|R)eporting by|[(（]完[)）]"
)
_FOOTER_PHRASE = re.compile(
    "contributed to this (?:report|story|article)|rights reserved|can be reached at|版权所有"
)
_CAPTION_START = re.compile(
    "FILE|File [Pp]hoto|Image (?:caption|copyright)|资料图|資料圖|图为|圖為"
)
_CAPTION_END = re.compile(r"\((?=[^()]*(?:Photo|Images|/|提供))[^()]*\)$|[A-Z][A-Z]/[A-Z][\w /-]+$")
_DATELINE = re.compile(
    # The place stays: in local news it is often the only one given.
    r"([A-Z][\w ,./]{2,40}? )?\([A-Z][\w ./]{1,24}\)(?(1)(?= ?[-–—]))"
    r"|[(（【][^()（）【】]{0,16}[网網报報社讯訊电電][^()（）【】]{0,16}[)）】]"
    r"|[^\s，。]{2,24}\d月\d\d?日(?:[电電讯訊](?![\u4e00-\u9fff])| ?[-–—])"
    r"(?: ?[(（][^()（）]{1,24}[)）])?"
)


def without_boilerplate(title: str, body: str, source: str) -> tuple[str, str]:
    if "/" in body and ("://" in body or ".com/" in body):
        body = _ADDRESS.sub(" ", body)
    lines = list(filter(None, map(str.strip, body.split("\n"))))
    head = [line for line in lines[:_HEAD_LINES] if line != title and not _is_heading(line)]
    lines[:_HEAD_LINES] = [*map(_without_dateline, head[:3]), *head[3:]]
    for at in range(max(1, len(lines) - _TAIL_LINES), len(lines)):
        # What follows a footer is footer too, unless it is long enough to be more of the story.
        if _is_footer(lines[at]):
            lines[at:] = [line for line in lines[at:] if len(line) >= 2 * _SHORT_LINE]
            break
    # A story that is nothing but boilerplate is still better than none.
    return _without_outlet(title, source), "\n".join(lines) if lines or title else body


def _is_heading(line: str) -> bool:
    """A byline, a timestamp or a caption."""
    if len(line) < _SHORT_LINE and _HEAD_LINE.match(line):
        return True
    if len(line) > 4 * _SHORT_LINE:
        return False
    credited = line[-1] not in '.。”"' and _CAPTION_END.search(line, max(0, len(line) - 70))
    return bool(credited or _CAPTION_START.match(line))


def _without_dateline(line: str) -> str:
    dateline = _DATELINE.match(line)
    return (dateline[1] or "") + line[dateline.end() :] if dateline else line


def _is_footer(line: str) -> bool:
    short = len(line) < 2 * _SHORT_LINE
    return short and bool(_FOOTER.match(line) or _FOOTER_PHRASE.search(line))


def _without_outlet(title: str, source: str) -> str:
    """Drop "- Reuters" or "_新浪网", but not the second half of a headline."""
    for _ in range(3):
        suffix = _TITLE_SUFFIX.search(title, max(0, len(title) - 44))
        if not suffix or suffix.start() < len(suffix[1]):
            break
        headline, ending = title[: suffix.start()], suffix[1]
        # After a headline in sentence case, capitals are a name.
        named = _CAPITALISED.fullmatch(ending) and re.search(r" [a-z]{4}", headline)
        if not (named or ending.lower() in source.lower() or _OUTLET.search(ending)):
            break
        title = headline
    return title
