import json
from itertools import combinations

import numpy as np
import pytest

from newsloom import Config, Level, sample
from newsloom.evaluation.files import read_key
from newsloom.evaluation.tuning import Trials, fit_links, rescored
from newsloom_services.cli.main import main


def trials(sizes):
    """Chinese pairs part at 0.6, mixed ones at 0.15 and English ones at 0.3."""
    rows = [
        (linked, middle * (1.2 if linked else 0.8), pairing)
        for pairing, middle in enumerate((0.6, 0.15, 0.3))
        for linked in (True, False) * sizes[pairing]
    ]
    return Trials(*map(np.array, zip(*rows, strict=True)), np.ones(len(rows)))


def test_language_factors_bring_each_pairings_best_threshold_to_one():
    pairs, config = trials([20, 20, 20]), Config()
    links = fit_links(config, Level.TOPIC, pairs).links
    factors = links.topic_factors
    assert links.topic_threshold == 0.15
    assert (factors.chinese, factors.mixed, factors.english) == (0.25, 1, 0.5)
    assert (rescored(pairs, config.links.topic_factors, factors) >= 0.15).tolist() == [
        *pairs.linked
    ]
    assert links.event_threshold == config.links.event_threshold


def test_a_few_pairs_set_no_factor():
    assert fit_links(Config(), Level.EVENT, trials([3, 3, 3])).links.event_factors.neutral


@pytest.fixture
def pairs(tmp_path):
    events = read_key(sample.LABELS).at(Level.EVENT)
    rows = ({"a": a, "b": b, "linked": events[a] == events[b]} for a, b in combinations(events, 2))
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "pairs.jsonl"


@pytest.mark.parametrize("preset", ["default", "huang2003"])
def test_the_written_config_links_as_well_as_any_threshold(tmp_path, capsys, pairs, preset):
    start, tuned, links = (tmp_path / name for name in ("start.toml", "tuned.toml", "links.jsonl"))
    start.write_text(f'preset = "{preset}"\nstream.window = 128\nlinks.event_threshold = 1')
    data = f"--stories {sample.STORIES} --pairs {pairs}"
    assert main(f"tune {data} --config {start} --out {tuned}".split()) == 0
    promised = capsys.readouterr().out
    assert Config.load(tuned).stream.window == 128
    assert Config.load(tuned).links.method == Config.load(preset=preset).links.method

    main(f"link {data} --config {tuned}".split())
    links.write_text(capsys.readouterr().out)
    main(f"evaluate {links} --key {pairs} --json".split())
    (row,) = json.loads(capsys.readouterr().out)
    assert row["actual_cost"] == pytest.approx(row["minimum_cost"], abs=0.01)
    assert f"is {row['actual_cost']:.4f}" in promised


def test_labels_bring_a_bad_threshold_back(tmp_path):
    start, tuned = tmp_path / "start.toml", tmp_path / "tuned.toml"
    start.write_text('preset = "huang2003"\nstream.window = 128\nevents.threshold = 0.8')
    data = f"--stories {sample.STORIES} --labels {sample.LABELS} --level event"
    assert main(f"tune {data} --config {start} --out {tuned}".split()) == 0
    assert Config.load(tuned).events.threshold < 0.4
    assert Config.load(tuned).events.merge_threshold == 1
