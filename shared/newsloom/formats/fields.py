"""The names under which users' files hold a story's fields."""

import re
import unicodedata
from functools import lru_cache

# Times that are near the time of publication, and stand in for it.
STAND_IN_DATES = (
    "firstcreated createdat createdutc created createtime ctime 创建时间 "
    "versioncreated seendate "
    "datemodified updatedat updated"
)
# Where a record has several of a field's names, the earliest here wins.
STORY_FIELDS = {
    "id": "id storyid articleid newsid docid docno guid uuid 编号 編號 storiesid",
    "title": "title headline heading 标题 標題 新闻标题 新聞標題 题目 題目 headlines titles "
    "articletitle newstitle newsheadline headlinetext contenttitle webtitle 文章标题 文章標題",
    "text": "text content body fulltext articlebody articletext bodytext article story html "
    "正文 内容 內容 内文 內文 新闻内容 新聞內容 maintext contenttext contenthtml bodyhtml "
    "bodyxhtml bodies articlecontent newscontent newstext storytext fullcontent plaintext rawtext "
    "selftext 文章内容 文章內容 新闻正文 新聞正文 微博正文 description summary abstract 摘要 "
    "descriptions descriptiontext shortdescription desc leadparagraph excerpt snippet 简介 簡介",
    "published": "published publishedat publishedtime publisheddate publishdate publishtime "
    "publicationdate datepublished pubdate pubtime date datetime timestamp 发布时间 發布時間 "
    "發佈時間 发布日期 發布日期 發佈日期 发表时间 發表時間 日期 时间 時間 time datepublish "
    "publishedon publishedutc publicationtime webpublicationdate articledate newsdate postdate "
    f"publishingdate posttime postedat releasedate timepublished {STAND_IN_DATES}",
    "source": "source sourcename publisher outlet publication 来源 來源 媒体 媒體 medianame "
    "outletname sitename newspaper newssource feedtitle 文章来源 新闻来源 媒体名称 来源网站 "
    "sourcedomain sourcecommonname hostname domain",
    "url": "url link permalink 链接 鏈接 連結 网址 網址 weburl articleurl canonicalurl "
    "externalurl documentidentifier 文章链接 原文链接",
    "lang": "lang language 语言 語言",
    "entities": "entities",
    "keywords": "keywords 关键词 關鍵詞 關鍵字",
    "topics": "topics",
}
# Parts of other names that suggest a field, to tell the user of.
_HINTS = {
    "published": re.compile("date|time|日期|时间|時間"),
    "title": re.compile("title|headline|^name$|标题|標題"),
    "url": re.compile("^url|(?<!image)(?<!media)url$|link$|链接|鏈接"),
    "source": re.compile(
        "source$|publisher|outlet|provider|^media$|^site$|website|来源|來源|媒体|媒體"
    ),
    "text": re.compile("text$|body|content$|summary|description|正文|内容|內容"),
}


def plain_name(name: str) -> str:
    """A column's name without case, spacing, punctuation or a remark in brackets."""
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", name[:200]).casefold())


def likely_field(name: str) -> str | None:
    return next((field for field, hint in _HINTS.items() if hint.search(plain_name(name))), None)


@lru_cache(maxsize=256)
def find_fields(
    keys: tuple[str, ...], chosen: tuple[tuple[str, str], ...] = ()
) -> dict[str, list[str]]:
    """For each field of a story that a record has, the keys that may hold it, the best first."""
    keys_named: dict[str, list[str]] = {}
    for key in sorted(keys, key=lambda key: key not in STORY_FIELDS):
        keys_named.setdefault(plain_name(key), []).append(key)
    found = {
        field: keys_named.pop(plain_name(name))
        for field, name in chosen
        if plain_name(name) in keys_named
    }
    for field, names in STORY_FIELDS.items():
        if held := [key for name in names.split() for key in keys_named.get(name, ())]:
            found.setdefault(field, held)
    return found
