"""Weights find their signals by name."""

import numpy as np
import pytest

from newsloom.model import combiner
from newsloom.model.combiner import TREE, Combiner
from newsloom.model.signals import AGAINST, FOR, Signals

OLD = Signals(time=Signals(days=AGAINST), cosine=FOR)


@pytest.fixture
def name(tmp_path, monkeypatch):
    """Of weights that read the cosine alone."""
    monkeypatch.setattr(combiner, "FOLDER", tmp_path)
    hidden, output = np.array([[1], [0]], np.float32), np.array([1, 0], np.float32)
    trees = np.zeros(0, TREE)
    Combiner(columns=np.array([1]), hidden=hidden, output=output, trees=trees).ship("cosine", OLD)
    return "cosine"


def test_a_group_gives_its_signals_full_names():
    assert OLD.directions == {"time.days": AGAINST, "cosine": FOR}


def test_a_new_signal_does_not_disturb_shipped_weights(name):
    new = Signals(cosine=FOR, novelty=FOR, time=Signals(days=AGAINST))
    before = Combiner.shipped(name, OLD)(np.array([[9, 2]], np.float32))
    after = Combiner.shipped(name, new)(np.array([[2, 7, 9]], np.float32))
    assert before == after == pytest.approx(1 / (1 + np.exp(-2)))


def test_weights_for_a_signal_that_is_gone_are_refused(name):
    with pytest.raises(LookupError, match="needs the signal cosine"):
        Combiner.shipped(name, Signals(time=Signals(days=AGAINST)))
