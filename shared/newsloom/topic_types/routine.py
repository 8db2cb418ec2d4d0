"""Whether a story is routine: a market tick, a forecast, a listing or a digest."""

import re
from functools import cache
from pathlib import Path

from newsloom.analysed import Language, Vector
from newsloom.arrays.tables import load_table
from newsloom.topic_types.svms import Scorer, Svms

SHIPPED = Path(__file__).with_name("routine.npz")

# The set phrases by which editors mark such items. Many are made of stop words, which no SVM sees.
_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_ENGLISH = (
    # Digests
    "round-?up|newsletter|digest(?! )|news (?:wrap|summary|bulletin|in brief|briefs?|headlines)"
    f"|(?:morning|evening|daily|weekly|weekend|live|war|{_DAY}) (?:news )?(?:brief|briefing|update)"
    "|top (?:stories|headlines)|front pages|the papers|week ahead|at a glance"
    "|key events|(?:full|news) (?:broadcast|episode)|and more(?:$| from)|on this day|this day in"
    "|the week in|(?:photos?|pictures?|quote|word) of the (?:day|week)|letters to the editor"
    "|corrections and",
    # Listings and guides
    "how to (?:watch|stream|listen|buy|get tickets)|(?:where|what) to (?:watch|stream|see|buy)"
    "|live ?stream(?:ing|s)?(?:,|:|$| info| details)"
    "|tv (?:guide|channel(?:,| and)|schedule|tonight|listings)"
    "|(?:start|kick-?off) time|what time|full (?:schedule|list)|fixtures|standings|box score"
    "|(?:predicted|probable|confirmed) (?:line-?ups?|xi|playing)|odds,|odds and|picks,|best bets"
    "|betting tips|racing tips|predictions?,|things to do|gift guide|(?<!a )recipes?(?: for|$|:)",
    # Puzzles, draws and other daily features
    "crossword|sudoku|wordle|quordle|hints?,? (?:and|clues|answers?)|answers? (?:for|today)"
    "|quiz(?::|$| of)|horoscopes?|tarot reading|numerology|cartoon$|winning numbers"
    "|(?:lottery|lotto|powerball|euromillions) (?:results?|numbers|draw)|wishes,",
    # Shopping
    "(?:promo|coupon|discount|bonus|redeem) codes?|\\d+% off|\\$\\d+ off|on sale (?:for|at)"
    "|(?:best|top|early|day|friday) (?:\\w+ ){0,3}deals|lowest price",
    # Forecasts and prices
    "weather(?::| forecast| today| update| outlook)|(?:prices?|rates?|markets?) today"
    "|markets? (?:wrap|talk|close|open)|closing bell|stocks to (?:watch|buy)|business live",
)
_CHINESE = (
    "[早晚晨]报[：:|｜丨]|[早晚晨]報[：:|｜丨]|快[讯訊]$|摘要|文摘|速[览覽]"
    "|[一本]周(?:要闻|大事|回顾|热点|更多)|[一本]週(?:要聞|大事|回顧)|要[闻聞](?:回[顾顧]|提示|精[选選])"
    "|[头頭]版|事件列表|[开開][奖獎]|中[奖獎][号號][码碼]|天[气氣][预預][报報]|[运運][势勢]|[赛賽]程表"
    "|[节節]目表|收[盘盤]|[开開][盘盤]|[收午早][评評]|中[间間][价價]|[历歷]史上的今天"
)
_LONGEST_TITLE = 300
_IN_ENGLISH = re.compile(rf"\b(?:{'|'.join(_ENGLISH)})(?!\w)")
_IN_CHINESE = re.compile(_CHINESE)


def is_routine(title: str, vector: Vector, language: Language) -> bool:
    """By the title's wording, or else by an SVM. A story in a third language never is."""
    if language == Language.OTHER:
        return False
    return has_set_phrase(title, language) or _scorer()(vector)[0] > 0


def has_set_phrase(title: str, language: Language) -> bool:
    phrases = _IN_CHINESE if language == Language.CHINESE else _IN_ENGLISH
    return phrases.search(title[:_LONGEST_TITLE].lower()) is not None


@cache
def _scorer() -> Scorer:
    return Scorer(Svms(**load_table(SHIPPED)))
