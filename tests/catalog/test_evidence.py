import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.catalog.pages.evidence import marked


@pytest.mark.parametrize(
    ("text", "labels", "expected"),
    [
        ("Floods flooded the floodgate", ["flooding"], ["Floods", "flooded"]),
        ("The US told us", ["US"], ["US"]),
        ("菲律宾北部台风", ["菲律宾", "台风", "台"], ["菲律宾", "台风"]),
        ("14人, not 140", ["14"], ["14"]),
        ("a+b (c)", ["a+b", "(c)"], ["a+b", "(c)"]),
    ],
)
def test_shared_words_are_marked(text, labels, expected):
    pieces = marked(text, dict.fromkeys(labels, 0))
    assert [piece for piece, word in pieces if word is not None] == expected


@given(st.text(), st.lists(st.text(min_size=1, max_size=4), max_size=4))
def test_marking_keeps_the_text(text, labels):
    assert "".join(piece for piece, _ in marked(text, dict.fromkeys(labels, 0))) == text
