"""The benchmarks' own arithmetic. No timing is checked here."""

import gzip
import json

import numpy as np
import pytest

from benchmarks import cache
from benchmarks.peers.clustering import single_pass
from benchmarks.report import Figure
from benchmarks.tracking import Trials, summarise
from benchmarks.workload import SPAN, START, workload


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "FOLDER", tmp_path / "cache")


@pytest.mark.parametrize("decay", [2, np.inf])
def test_single_pass_agrees_with_explicit_centroids(decay):
    vectors = np.random.default_rng(0).normal(size=(80, 5))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    days, groups, expected = np.arange(80) / 8, [], []
    for story, vector in enumerate(vectors):
        fits = []
        for group in groups:
            centroid, gap = vectors[group].mean(0), days[story] - days[group].mean()
            cosine = vector @ centroid / np.linalg.norm(centroid)
            fits.append(cosine * np.exp(-(gap**2) / (2 * decay**2)))
        if max(fits, default=0) < 0.5:
            groups.append([])
            fits.append(1)
        expected.append(np.argmax(fits))
        groups[expected[-1]].append(story)
    assert single_pass(vectors @ vectors.T, days, 0.5, decay).tolist() == expected


def test_tracking_weighs_a_small_topic_as_much_as_a_large_one():
    large = Trials("flood", examples=1, targets=100, others=50, hits=100, false_alarms=5)
    small = Trials("strike", examples=1, targets=2, others=200, hits=1)
    (task,) = summarise([large, small])
    assert task.cost == pytest.approx(0.25 + 4.9 * 0.05)


def test_a_grown_workload_has_no_duplicates_and_keeps_to_its_days(tmp_path):
    (tmp_path / "bulk").mkdir()
    texts = [
        " ".join(f"Ferry {story} left pier {n} with grain for the islands." for n in range(9))
        for story in range(5)
    ]
    lines = [json.dumps({"id": f"s{n}", "lang": "en", "text": t}) for n, t in enumerate(texts)]
    (tmp_path / "bulk" / "en.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    stories = list(workload(tmp_path, 50))
    assert {story.text for story in stories[:5]} == set(texts)
    assert len({story.id for story in stories}) == len({story.text for story in stories}) == 50
    assert [story.published for story in stories] == [START + SPAN * n / 50 for n in range(50)]


def test_a_cached_file_is_made_again_only_when_an_input_changes(tmp_path):
    source = tmp_path / "source"

    def result(content):
        return cache.cached("result", [source], lambda path: path.write_text(content)).read_text()

    source.write_text("one")
    assert [result("first"), result("second")] == ["first", "first"]
    source.write_text("two")
    assert result("third") == "third"


def test_a_figure_says_whether_it_meets_its_target():
    assert Figure("gap", 0.01, at_most=0).cells()[-1] == "**missed**"
    assert Figure("gap", -0.01, at_most=0).cells()[-1] == "met"
    assert Figure("ratio", 1.99, at_least=2).cells()[-1] == "**missed**"
    assert Figure("rate", 650).cells()[-1] == ""
