"""Topic types for the texts in `categories/`, by rule: none of them is labelled with TDT's types.

A section that is one type maps straight to it. A broader one is split by the words of the text's
headings and opening. A text that no rule settles is left out.
"""

import re
from typing import Any

Rules = tuple[tuple[str, str], ...]
NO_TYPE = ""

_ELECTIONS = (
    r"\belect(ion|oral|ed|s\b)|re-?elect|referend|\bprimar(y|ies)\b|caucus|voters|ballot|run-?off"
    r"|candida|presidential (campaign|nomin|debate|race)|campaign (rally|trail)"
)
_SCANDALS = (
    r"scandal|corrupt|brib|impeach|embezzl|misconduct|\binquiry|testif|whistle-?blow|\bleak(s|ed)\b"
    r"|cover-?up|special counsel|kickback|\bgraft|subpoena|abuse of power|harassment|panama papers"
)
_LAWS = (
    r"\bbill\b(?! (clinton|cosby|de |english|shorten))|legislation"
    r"|\b(new|a|into|the|security) law\b|executive order|legali[sz]"
    r"|criminali[sz]|amendment|\bdecree|\brepeal|\bbans?\b|\bbanning|\bratif|regulations"
)
_LEGAL = (
    r"court|sentenc|\btrial|convict|\bcharge[ds]|arrest|indict|guilty|lawsuit|\bsue[ds]\b|\bjudge"
    r"|\bjury|prosecut|acquit|extradit|\bexecut(ed|es|ion)|\bjail|prison"
)
_VIOLENCE = (
    r"shoot|\bshot\b|gunm[ae]n|\bstab(s|b)|\bbomb|\briot|\bclash|\battack|tear gas|\bcoup\b|killed"
)
_NATURE = (
    r"quake|flood|hurricane|typhoon|cyclone|tornado|storm|volcan|erupt|tsunami|wildfire|bushfire"
    r"|forest fire|landslide|mudslide|avalanche|drought|heat ?wave|blizzard|monsoon|\brain|\bsnow"
)
_ACCIDENTS = (
    r"crash|colli[ds]|derail|capsiz|\bsinks?\b|\bsank|explo[ds]|\bfire\b|collaps|accident|stampede"
    r"|\bspill|disaster\b|\bflight \d|shipwreck|overturn|plunges|\bblast|\bmine\b"
)
_MEETINGS = r"summit|\btalks|\bmeets?\b|\bvisit|negotiat|diplomat|ambassador"
_POLITICS: Rules = (
    (_SCANDALS, "scandals"),
    (_ELECTIONS, "elections"),
    (_LAWS, "new_laws"),
    (_LEGAL, "legal"),
    (_VIOLENCE, "violence"),
    (_MEETINGS + r"|cabinet|coalition|sworn in|appoint|resign", "diplomacy"),
)
_CHINESE_NEWS: Rules = (
    ("选举|大选|竞选|候选人|選舉|大選|參選|初選|候選人|選戰", "elections"),
    ("丑闻|贪腐|受贿|弹劾|醜聞|貪污|收賄|弊案", "scandals"),
    ("法案|草案|条例|修法|三讀|條例|立法(?!院|委)", "new_laws"),
    ("判处|判刑|起诉|法院|被捕|起訴|判決|檢方|羈押|落網", "legal"),
    ("地震|台风|洪水|暴雨|火山|颱風|豪雨", "natural_disaster"),
    ("车祸|坠毁|坠机|火灾|事故|車禍|火警|墜機", "accident"),
    ("袭击|空袭|枪击|交火|炸弹|轰炸|空襲|槍擊", "violence"),
    ("会见|会谈|访问|峰会|外交|會談|峰會|出訪", "diplomacy"),
)

# The first rule that matches decides; an empty pattern matches all.
_SECTIONS: dict[str, Rules | str] = {
    # Wikipedia's Current Events
    "Armed conflicts and attacks": ((r"peace talks|summit", "diplomacy"), ("", "violence")),
    "Politics and elections": _POLITICS,
    "Law and crime": (
        (_SCANDALS, "scandals"),
        (_LEGAL, "legal"),
        (_LAWS, "new_laws"),
        (_VIOLENCE, "violence"),
        ("", "legal"),
    ),
    "Disasters and accidents": ((_NATURE, "natural_disaster"), (_ACCIDENTS, "accident")),
    "International relations": (
        (r"\bbill\b|into law|executive order", "new_laws"),
        ("", "diplomacy"),
    ),
    "Business and economy": "finance",
    "Health and environment": ((_NATURE, "natural_disaster"), (_LAWS, "new_laws"), ("", "science")),
    "Science and technology": "science",
    "Sports": "sports",
    "Arts and culture": "celebrity",
    # BBC
    "sport": "sports",
    "business": "finance",
    "entertainment": "celebrity",
    "tech": "science",
    "politics": _POLITICS,
    # Chinese Emergency Corpus
    **dict.fromkeys(("交通事故", "火灾", "食物中毒"), "accident"),
    "地震": "natural_disaster",
    "恐怖袭击": "violence",
    # THUCNews, TNEWS and the Taiwanese press
    **dict.fromkeys(("体育", "體育", "news_sports"), "sports"),
    **dict.fromkeys(("财经", "財經", "產經", "news_finance", "news_stock"), "finance"),
    **dict.fromkeys(("娱乐", "娛樂", "news_entertainment"), "celebrity"),
    **dict.fromkeys(("AI科技", "文教科技"), "science"),
    **dict.fromkeys(
        ("科技", "news_tech"), (("科学|研究|发现|航天|卫星|芯片|人工智能", "science"),)
    ),
    **dict.fromkeys(("时政", "news_world", "news_military", "政治", "國際", "全球"), _CHINESE_NEWS),
    **dict.fromkeys(("社會", "兩岸", "地方", "未分類", "其他", "unknown", "全部"), _CHINESE_NEWS),
    **dict.fromkeys(("家居", "时尚", "游戏", "教育", "news_car", "news_travel"), NO_TYPE),
    **dict.fromkeys(("news_game", "news_edu", "news_agriculture"), NO_TYPE),
}


def types_of(record: dict[str, Any]) -> frozenset[str] | None:
    """The text's one type, or no type; None if no rule settles it."""
    rules = _SECTIONS.get(record["category"], ())
    if isinstance(rules, str):
        return frozenset({rules} - {NO_TYPE})
    opening = record["text"][: 400 if record["lang"] == "en" else 80]
    text = " ".join([*(record.get("headings") or ()), record.get("title") or "", opening])
    for pattern, name in rules:
        if re.search(pattern, text.lower()):
            return frozenset({name})
    return None
