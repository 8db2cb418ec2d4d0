"""The usual stack: jieba's words in scikit-learn's TfidfVectorizer.

Run as a module on a JSON Lines file, it vectorises the stories and no more: the peer for speed.
After the file may come `rjieba`, the port to Rust, which is about the limit in Python.
"""

import json
import re
import sys
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path

from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

_CHINESE = re.compile("[\u4e00-\u9fff]")
_WORD = re.compile(r"\w\w+")


def words(text: str, segmenter: str = "jieba") -> list[str]:
    """English is not put through jieba, which would only slow the peer down."""
    text = text.lower()
    if _CHINESE.search(text):
        found: Iterable[str] = filter(_WORD.match, import_module(segmenter).cut(text))
    else:
        found = _WORD.findall(text)
    return [word for word in found if word not in ENGLISH_STOP_WORDS]


def vectorise(texts: Iterable[str], analyser: Callable[[str], list[str]] = words) -> csr_matrix:
    """A unit vector a text."""
    return TfidfVectorizer(analyzer=analyser, sublinear_tf=True).fit_transform(texts)


if __name__ == "__main__":
    with Path(sys.argv[1]).open("rb") as file:
        texts = (f"{one.get('title', '')}\n{one.get('text', '')}" for one in map(json.loads, file))
        vectorise(texts, partial(words, segmenter=(*sys.argv[2:], "jieba")[0]))
