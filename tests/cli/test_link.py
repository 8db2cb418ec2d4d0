from pathlib import Path

import pytest

from newsloom import sample
from newsloom.config import PRESETS

LINK = ("link", "--stories", sample.STORIES, "--pairs", "pairs.csv")


@pytest.fixture(autouse=True)
def pairs(newsloom):
    # One landfall in two languages, and a typhoon and a dinosaur.
    Path("pairs.csv").write_text("a,b\nen-01,zh-02\nen-39,en-01\n")


@pytest.mark.parametrize("level", ["event", "topic"])
def test_a_line_for_each_pair_in_order(newsloom, level):
    result = newsloom(*LINK, "--level", level)
    same, other = result.rows
    assert (result.status, list(same)) == (0, ["a", "b", "linked", "score"])
    assert (same["a"], same["b"], same["linked"], other["linked"]) == (
        "en-01",
        "zh-02",
        True,
        False,
    )
    assert 0 <= other["score"] < same["score"] <= 1


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_ranks_the_linked_pair_first(newsloom, preset):
    same, other = newsloom(*LINK, "--preset", preset).rows
    assert same["score"] > other["score"]


def test_evidence(newsloom):
    terms = newsloom(*LINK, "--evidence").rows[0]["terms"]
    assert "typhoon" in {term["a"].lower() for term in terms}


def test_an_unknown_id_costs_its_pair_alone(newsloom):
    Path("pairs.csv").write_text("a,b\nen-01,nobody\nen-01,en-03\n")
    result = newsloom(*LINK)
    assert (result.status, [row["b"] for row in result.rows]) == (1, ["en-03"])
    assert result.err == "newsloom: pairs.csv, line 2: no story has the id 'nobody'\n"


def test_a_pair_whose_id_two_stories_have_is_refused(newsloom):
    Path("more.csv").write_text("id,title\nzh-02,Dock workers strike\n")
    result = newsloom(*LINK, "--stories", "more.csv")
    assert (result.status, [row["a"] for row in result.rows]) == (1, ["en-39"])
    assert "pairs.csv, line 2: different stories have the id 'zh-02'" in result.err
