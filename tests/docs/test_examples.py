"""The examples in the README and docs/ are tests. See `tests.support.examples` for the rules."""

import pytest

from tests.support.examples import Page, matches
from tests.support.tools import ROOT

PAGES = [Page(path) for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.examples], ids=lambda page: page.path.name
)
def test_the_examples_work(page, tmp_path):
    page.run(tmp_path)


def test_a_wrong_example_fails(tmp_path):
    path = tmp_path / "page.md"
    path.write_text("```console\n$ echo one\ntwo\n```\n")
    with pytest.raises(AssertionError, match=r"page\.md:1"):
        Page(path).run(tmp_path)
    path.write_text("```python\nx = 1\n```\n\n```python\nassert x == 2\n```\n")
    with pytest.raises(AssertionError, match="line 6"):
        Page(path).run(tmp_path)


def test_output_may_differ_in_spacing_and_at_dots_only():
    assert matches('{"score": 0.5, ...}\nend', '{"score":  0.5, "more": 1}\nend\n')
    assert matches("score 0....", "score 0.93")
    assert not matches("score 0....", "score 1.0")
    assert not matches("58 stories", "57 stories")
    assert not matches("1 11", "11 1")
    assert not matches('{"linked": true}', '{"linked": false}')
    assert not matches("one", "one\ntwo")
