import json
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from newsloom.analysed import TOPIC_TYPES, Kind
from newsloom.analyser import Analyser
from newsloom.arrays.tables import save_table
from newsloom.config import Config
from newsloom.errors import InvalidConfigError
from newsloom.story import Story
from newsloom.topic_types.model import NEAREST
from newsloom.topic_types.training import information_gain
from newsloom_services.cli.main import main

# Labels that the shipped model would never give.
WORDS = {
    "sports": "apple banana pear peach grape melon cherry",
    "Money": "dog cat horse sheep rabbit monkey tiger",
    "none": "table chair window door floor roof wall",
}
RECORDS = [
    {"text": " and ".join(three), "category": label}
    for label, words in WORDS.items()
    for three in combinations(words.split(), 3)
]


def train(folder, records, *options):
    (folder / "labelled.jsonl").write_text("\n".join(map(json.dumps, records)))
    return main(
        ["train-types", str(folder / "labelled.jsonl"), "--out", str(folder / "own"), *options]
    )


def using(model):
    return Analyser(Config().changed({"topic_types": {"model": model}}))


def test_a_users_model_serves_both_languages(tmp_path, capsys):
    assert train(tmp_path, RECORDS, "--map", "money=finance") == 0
    assert "| sports           | 1.00" in capsys.readouterr().out
    analyse = using(tmp_path / "own")
    for text, expected in [
        ("a peach and a pear", ["sports"]),
        ("the tiger saw a rabbit", ["finance"]),
        ("老虎看见兔子和猴子。", ["finance"]),
        ("a door in the wall", []),
    ]:
        assert [name for name, _ in analyse(Story(text=text)).types] == expected
    own = [analyse(Story(text=r["text"])).types for r in RECORDS if r["category"] == "sports"]
    assert np.mean([dict(types)["sports"] for types in own]) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (RECORDS, "'Money' is no topic type"),
        (RECORDS[:9], "stories that are not of it"),
        ([{"text": "apple"}], "no story has a `type`"),
        ([{"text": "apple", "type": "sports"}, {"text": "dog", "type": "legal"}], "too few"),
    ],
)
def test_what_cannot_be_trained_on_is_refused(tmp_path, capsys, records, message):
    assert train(tmp_path, records) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "own").exists()


def test_a_file_that_is_no_model_is_refused(tmp_path):
    save_table(tmp_path / "other", en_ids=np.arange(3))
    with pytest.raises(InvalidConfigError, match="train-types"):
        using(tmp_path / "other")


def one_word_model(path, score, **extra):
    """A model with only the arrays of 0.1.0, which gives "apple" this score for `sports`."""
    apple = Analyser(Config())(Story(text="an apple")).vector
    arrays = {
        "ids": apple.ids[apple.kinds == Kind.CONTENT],
        "rarity": [1.0],
        "coefficients": [[score + 1 if name == "sports" else 0 for name in TOPIC_TYPES]],
        "intercepts": np.full(len(TOPIC_TYPES), -1.0),
        "norms": np.ones(len(TOPIC_TYPES)),
    }
    both = {f"{language}_{key}": arrays[key] for language in ("en", "zh") for key in arrays}
    save_table(path, **both, **extra)
    return using(path)


def test_a_model_of_the_first_release_types_stories_and_leaves_routine_working(tmp_path):
    story = Story(title="Recipe: an apple pie", text="")
    analysed = one_word_model(tmp_path / "old", 0.5)(story)
    assert (analysed.types, analysed.routine) == ((("sports", 0.5),), True)
    assert one_word_model(tmp_path / "old", -0.25)(story).types == ()


@pytest.mark.parametrize(("score", "types"), [(-0.25, (("sports", NEAREST),)), (-0.75, ())])
def test_a_story_that_no_svm_accepts_takes_the_nearest_type_above_the_floor(tmp_path, score, types):
    analyse = one_word_model(tmp_path / "own", score, floor=-0.5)
    assert analyse(Story(text="an apple")).types == types


def test_information_gain_sums_over_both_classes():
    # Terms that tell all, nothing, and something.
    matrix = csr_matrix([[2, 1, 1], [1, 0, 0], [0, 1, 0], [0, 0, 0]])
    gains = information_gain(matrix, np.array([[True], [True], [False], [False]]))
    assert gains.ravel() == pytest.approx([1, 0, 0.3113], abs=1e-4)
