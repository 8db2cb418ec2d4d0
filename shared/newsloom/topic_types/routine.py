"""Whether a story is routine: a market tick, a forecast, a listing or a digest."""

import re
from functools import cache
from pathlib import Path

from newsloom.analysed import Language, Vector
from newsloom.arrays.tables import load_table
from newsloom.topic_types.svms import Scorer, Svms

SHIPPED = Path(__file__).with_name("routine.npz")
# The best in cross-validation with the set phrases withheld, as for an outlet that has others.
_THRESHOLD = -0.1

# The set phrases by which editors mark such items. Many are made of stop words, which no SVM sees.
_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_FEW = r"(?:\d\d?|five|six|seven|eight|nine|ten)"
_ENGLISH = (
    # Digests
    "round-?up|newsletter|digest(?! )|news (?:wrap|summary|bulletin|in brief|briefs?|headlines)",
    f"(?:morning|evening|daily|weekly|weekend|live|war|{_DAY}) (?:news )?(?:brief|briefing|update)",
    "(?:morning|evening) (?:report|mail|edition|news)|top (?:stories|headlines|news)|front pages",
    "the papers|headlines (?:at|for)|week ahead|the week in|at a glance|key events",
    "(?:full|news) (?:broadcast|episode)|transcript:|and more(?:$| from)|on this day|this day in",
    "today in (?:\\w+ )?history|(?:photos?|pictures?|quote|word) of the (?:day|week)|best photos",
    "letters to the editor|corrections and|(?<=: )\\w+ briefing$",
    # Listings and guides
    "how to (?:watch|stream|listen|buy|get tickets)",
    "(?:where|what) to (?:watch|stream|see|buy|read)|release date(?:,| and)",
    "live ?stream(?:ing|s)?(?:,|:|$| info| details)|what (?:time|channel)|(?:start|kick-?off) time",
    "tv (?:guide|channel(?:,| and)|schedule|tonight|listings)|full (?:schedule|list)|fixtures",
    "standings|box score|(?:predicted|probable|confirmed) (?:line-?ups?|xi|playing)|cheat sheet",
    "(?:odds|picks|predictions?)(?:,| and)|best bets|(?:betting|racing) tips",
    "things to do|(?:gift|complete|ultimate) guide|(?<!a )recipes?(?: for|$|:)|ranked$",
    f"(?:top|best) {_FEW}(?= )(?! (?:per|years|months))|{_FEW} (?:of the )?(?:best|easy|simple)",
    f"{_FEW} (?:\\w+ )?(?:ways|tips|habits|foods|places|books|movies|shows) (?:to|for|that|you)",
    # Puzzles, draws and other daily features
    "crossword|sudoku|wordle|quordle|hints?,? (?:and|clues|answers?)|answers? (?:for|today)",
    "quiz(?::|$| of)|brain ?teaser|optical illusion|can you (?:solve|spot|guess)|cartoon$",
    "horoscopes?|zodiac signs?|tarot reading|numerology|wishes,|winning numbers",
    "(?:lottery|lotto|powerball|euromillions|mega millions) (?:results?|numbers|draw)",
    # Shopping
    r"(?:promo|coupon|discount|bonus|redeem) codes?|\d+% off|\d+ off(?:$| at| on| for| right)",
    r"on sale (?:for|at)|(?:best|top|early|day|friday) (?:\w+ ){0,3}deals|(?:lowest|best) price",
    # Forecasts and prices
    "weather(?::| forecast| today| update| outlook)|(?:prices?|rates?|markets?) today",
    "markets? (?:wrap|talk|close|open)|closing bell|stocks to (?:watch|buy)|business live",
    "(?:shares|stocks) (?:open|close|end|edge)s?",
)
# Lists and columns, which a title announces in its first words.
_ENGLISH_STARTS = (
    f"(?:the )?(?:{_FEW} )?best (?!buy|friend|way|thing|of)|how to (?:make|use|cook) (?:an?|your) "
    r"|\d\d? (?:\S+ ){0,4}to (?:try|add|watch|read|visit|buy|make|know|avoid)\b"
    r"|what.s news|first thing:|dear \w+:|ask \w+:"
)
_CHINESE = (
    "[早晚晨]报[：:|｜丨]|[早晚晨]報[：:|｜丨]|快[讯訊]$|摘要|文摘|速[览覽]"
    "|[一本]周(?:要闻|大事|回顾|热点|更多)|[一本]週(?:要聞|大事|回顧)|要[闻聞](?:回[顾顧]|提示|精[选選])"
    "|[头頭]版|事件列表|[开開][奖獎]|中[奖獎][号號][码碼]|天[气氣][预預][报報]|[运運][势勢]|[赛賽]程表"
    "|[节節]目表|收[盘盤]|[开開][盘盤]|[收午早][评評]|中[间間][价價]|[历歷]史上的今天"
)
_LONGEST_TITLE = 300
# Beginning with a character to consume, and not with \b, lets the search skip to each word's start.
_IN_ENGLISH = re.compile(rf"\W(?:{'|'.join(_ENGLISH)})(?!\w)")
_AT_START = re.compile(_ENGLISH_STARTS)
_IN_CHINESE = re.compile(_CHINESE)


def is_routine(title: str, vector: Vector, language: Language) -> bool:
    """By the title's wording, or else by an SVM. A story in a third language never is."""
    if language == Language.OTHER:
        return False
    if has_set_phrase(title, language):
        return True
    # A story with no known term scores 0.
    score = _scorer()(vector)[0]
    return score > _THRESHOLD and score != 0


def has_set_phrase(title: str, language: Language) -> bool:
    title = title[:_LONGEST_TITLE].lower()
    if language == Language.CHINESE:
        return bool(_IN_CHINESE.search(title))
    return bool(_AT_START.match(title) or _IN_ENGLISH.search(f" {title}"))


@cache
def _scorer() -> Scorer:
    return Scorer(Svms(**load_table(SHIPPED)))
