"""Leave out what an outlet adds to a story: it makes unrelated stories look alike.

The rules go by form and know no outlet. Each pattern reads a bounded stretch of text, or starts
at a literal, which keeps them both quick and linear.
"""

import re
from typing import NamedTuple

_HEAD_LINES = 8
_TAIL_LINES = 4
_SHORT_LINE = 120
_LONGEST_BYLINE = 60

_ADDRESS = re.compile(r"(?:https?://|www\.|pic\.\w{1,20}\.com/)[!-~]*")
_TITLE_SUFFIX = re.compile(r"(?: [-–—] | ?[|｜_] ?|(?<=[^\x00-\x7f])[-—]+)([^-–—|｜_]{2,60})$")
_CAPITALISED = re.compile(r"(?:[A-Z0-9][\w.&'’!]*+(?: (?:of |the )?|$)){1,5}")
_OUTLET_WORD = r"\b(?:News|Times|Post|Journal|Tribune|Herald|Daily|Press|Online|TV)\b"
_CHINESE_OUTLET_WORD = (
    "(?:网|網|[日时時晚]报|[日時晚]報|新闻|新聞|资讯|資訊|频道|頻道|财经|財經|在线|客户端)$"
)
_OUTLET = re.compile(f"^[A-Z][!-~]*$|{_OUTLET_WORD}|{_CHINESE_OUTLET_WORD}")
_TITLE_SEPARATORS = "-–—|｜_"
_SEPARATOR = re.compile(f"[{_TITLE_SEPARATORS}]")
_OUTLET_ENDING = re.compile(f"(?:{_OUTLET_WORD}|{_CHINESE_OUTLET_WORD})$")
_TIMESTAMP = re.compile(
    r"\d{4}[-/年] ?\d\d?[-/月] ?\d\d?日?[\dT:.Z+ ]*(?:[A-Z]{3} ?)?(?:更新)?$"
    r"|\d\d?/\d\d?/\d{4}[-\d: ]*$|\d\d? ?(?:分钟|分鐘|小时|小時)前$"
    r"|(?:\w+,? )?(?:\d\d? )?[A-Z][a-z]{2,8}\.? (?:\d\d?, )?\d{4}(?:\W.{0,24})?$"
)
# Reporters' names on a line of their own, as they stand above a timestamp.
_BYLINE = re.compile(
    r"/|[A-Z][\w.'’-]*+(?: [A-Z][\w.'’-]*+){1,3}|.*(?:记者|記者|编辑|編輯).{0,4}|.*（[A-Z][ -~]+）"
)
_CREDIT = (
    r"(?:By|BY|Written by|Posted|Published|Updated|Last [Uu]pdated|Photo|Image|Copyright|©)\b"
    r"(?! (?:the|a|an|then|now|\d+,) )"
    r"|[（(【]?(?:本报)?(?:记者|記者|作者|来源|來源|责任编辑|責任編輯|责编|编辑|編輯|编译|編譯|撰文|发稿|审校"
    r"|图片版权|圖片版權|图[片像]来源|圖[片像]來源|原标题)[ :：，/|]"
)
_HEAD_LINE = re.compile(f"{_TIMESTAMP.pattern}|{_CREDIT}")
_FOOTER = re.compile(
    f"{_CREDIT}|(?:Follow|Contact|Reach|Email) .*(?:@|Twitter)|(?:Subscribe|Sign up) (?:to|for) "
    r"|Click here|Read (?:more|or)\b|Share this|[(（]?(?:Additional r|R)eporting by|[(（]完[)）]"
    # Reporters, and the agencies that they drew on.
    r"|\w{2,4}(?:/ ?\w{2,4}){0,3} ?[(（](?:[^()（）]{0,30}社等?|综合报[道导])[)）]$"
    r"|Our Standards:|我们的标准[:：]|[获獲]取更多"
)
_FOOTER_PHRASE = re.compile(
    "contributed to this (?:report|story|article)|rights reserved|can be reached at|版权所有"
)
_SIGN_OFF = re.compile(
    r"[(（](?:[编編][辑輯译譯]|[译譯]者|核稿|记者|記者)[:： /][^()（）]{2,30}[)）]\d*$"
)
_CAPTION_START = re.compile(
    "FILE|File [Pp]hoto|Image (?:caption|copyright)|资料图|資料圖|图为|圖為"
)
_CAPTION_END = re.compile(r"\((?=[^()]*(?:Photo|Images|/|提供))[^()]*\)$|[A-Z][A-Z]/[A-Z][\w /-]+$")
_DATELINE = re.compile(
    # The place stays: in local news it is often the only one given.
    r"([A-Z][\w ,./]{2,40}? )?\([A-Z][\w ./]{1,24}\)(?(1)(?= ?[-–—]))"
    r"|[(（【][^()（）【】]{0,16}[网網报報社讯訊电電][^()（）【】]{0,24}[)）】]"
    r"|(?:\d\d?月\d\d?日 - )?[^\s，。]{2,24}\d月\d\d?日(?:[电電讯訊](?![\u4e00-\u9fff])| ?[-–—])"
    r"(?: ?[(（][^()（）]{1,24}[)）])?"
    r"|[^\s，。据據]{1,8}(?:[网網报報社]|新闻|新聞|之家) ?"
    r"(?:\d\d? ?月 ?\d\d? ?日 ?)?(?:消息|[讯訊])"
    r"(?: ?[(（][^()（）]{1,24}[)）])?[ ：:，]"
    r"|\[[A-Z][\w .'’-]{1,30}\](?= )"
    r"|By(?: [A-Z][\w.'’-]++){2,3}(?: and(?: [A-Z][\w.'’-]++){2,3})?(?= [-–—|] )"
)


class Stripped(NamedTuple):
    title: str
    body: str
    # What was taken from them, a piece a line.
    credits: str


def without_boilerplate(title: str, body: str, source: str) -> Stripped:
    if "/" in body and ("://" in body or ".com/" in body):
        body = _ADDRESS.sub(" ", body)
    lines = list(filter(None, map(str.strip, body.split("\n"))))
    headline = _without_outlet(title, source, lines[0] if lines else "")
    credits = [title[len(headline) :]] if headline != title else []
    # Aggregators give the headline and the outlet again, for want of a summary.
    head = [line for line in lines[:_HEAD_LINES] if not _repeats(line, title, headline, source)]
    lines[:_HEAD_LINES] = _without_headings(head, credits)
    for at in range(max(1, len(lines) - _TAIL_LINES), len(lines)):
        # What follows a footer is footer too, unless it is long enough to be more of the story.
        if _is_footer(lines[at]):
            credits += [line for line in lines[at:] if len(line) < 2 * _SHORT_LINE]
            lines[at:] = [line for line in lines[at:] if len(line) >= 2 * _SHORT_LINE]
            break
    if lines and (sign_off := _SIGN_OFF.search(lines[-1], max(1, len(lines[-1]) - 50))):
        credits.append(sign_off[0])
        lines[-1] = lines[-1][: sign_off.start()]
    if not (lines or title):
        # A story that is nothing but boilerplate is still better than none.
        return Stripped(title, body, "")
    return Stripped(headline, "\n".join(lines), "\n".join(credits))


def _repeats(line: str, title: str, headline: str, source: str) -> bool:
    if not (headline and line.startswith(headline)):
        return False
    return _bare(line[len(headline) :]) in ("", _bare(title[len(headline) :]), _bare(source))


def _bare(outlet: str) -> str:
    return outlet.strip(f"{_TITLE_SEPARATORS} \xa0").lower()


def _without_headings(head: list[str], credits: list[str]) -> list[str]:
    """The story's own part of its first lines. The rest is added to `credits`."""
    bylines = 0
    while bylines < len(head) - 1 and _is_byline(head[bylines]):
        bylines += 1
    if bylines and not _TIMESTAMP.match(head[bylines]):
        bylines = 0
    kept: list[str] = []
    for at, line in enumerate(head):
        if at < bylines or _is_heading(line):
            credits.append(line)
        elif len(kept) < 3 and (dateline := _DATELINE.match(line)):
            place = dateline[1] or ""
            credits.append(dateline[0][len(place) :])
            kept.append(place + line[dateline.end() :])
        else:
            kept.append(line)
    return kept


def _is_byline(line: str) -> bool:
    return len(line) < _LONGEST_BYLINE and bool(_BYLINE.fullmatch(line))


def _is_heading(line: str) -> bool:
    """A byline, a timestamp or a caption."""
    if len(line) < _SHORT_LINE and _HEAD_LINE.match(line):
        return True
    if len(line) > 4 * _SHORT_LINE:
        return False
    may_be_credited = line[-1] == ")" or "/" in line
    credited = may_be_credited and _CAPTION_END.search(line, max(0, len(line) - 70))
    return bool(credited or _CAPTION_START.match(line))


def _is_footer(line: str) -> bool:
    short = len(line) < 2 * _SHORT_LINE
    return short and bool(_FOOTER.match(line) or _FOOTER_PHRASE.search(line))


def _without_outlet(title: str, source: str, opening: str) -> str:
    """Drop "- Reuters" or "_新浪网", but not the second half of a headline."""
    if source and title.endswith(source):
        before = title[: -len(source)].rstrip()
        if (headline := before.rstrip(_TITLE_SEPARATORS)) != before and headline.endswith(" "):
            title = headline.rstrip() or title
    for _ in range(3 if _SEPARATOR.search(title) else 0):
        suffix = _TITLE_SUFFIX.search(title, max(0, len(title) - 64))
        if not suffix or not suffix.start():
            break
        headline, ending = title[: suffix.start()], suffix[1]
        echoed = opening.startswith(headline) and opening[len(headline) :].strip() == ending
        if not (echoed or ending.lower() in source.lower() or _is_outlet(ending, headline)):
            break
        title = headline
    return title


def _is_outlet(ending: str, headline: str) -> bool:
    capitalised = _CAPITALISED.fullmatch(ending)
    # After a headline in sentence case, capitals are a name.
    named = capitalised and re.search(r" [a-z]{4}", headline)
    if len(ending) <= min(len(headline), 40):
        return bool(named or _OUTLET.search(ending))
    # What stands before a longer ending may be only a label: "In pictures - Tarn River Floods".
    if not ending.isascii():
        return len(headline) > 3 and len(ending) < 13 and bool(_OUTLET_ENDING.search(ending))
    words = headline.count(" ") + 1
    return bool(
        (named and words > 2) or (capitalised and words > 1 and _OUTLET_ENDING.search(ending))
    )
