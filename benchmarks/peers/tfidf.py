"""The usual stack: jieba's words in scikit-learn's TfidfVectorizer.

Run as a module on a JSON Lines file, it vectorises the stories and no more: the peer for speed.
"""

import json
import logging
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import jieba
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

jieba.setLogLevel(logging.WARNING)

_CHINESE = re.compile("[\u4e00-\u9fff]")
_WORD = re.compile(r"\w\w+")


def words(text: str) -> list[str]:
    """English is not put through jieba, which would only slow the peer down."""
    text = text.lower()
    found = filter(_WORD.match, jieba.cut(text)) if _CHINESE.search(text) else _WORD.findall(text)
    return [word for word in found if word not in ENGLISH_STOP_WORDS]


def vectorise(texts: Iterable[str], analyser: Callable[[str], list[str]] = words) -> csr_matrix:
    """A unit vector a text."""
    return TfidfVectorizer(analyzer=analyser, sublinear_tf=True).fit_transform(texts)


if __name__ == "__main__":
    with Path(sys.argv[1]).open("rb") as file:
        vectorise(f"{story.get('title', '')}\n{story['text']}" for story in map(json.loads, file))
