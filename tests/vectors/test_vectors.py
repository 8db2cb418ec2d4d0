import msgspec
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from newsloom import sample
from newsloom.analysed import MAX_TERMS, TERM_IDS, Kind, Language
from newsloom.analyser import Analyser
from newsloom.arrays.keys import term_id
from newsloom.config import Config
from newsloom.formats.reading import read_stories
from newsloom.story import Excerpt
from newsloom.vectors.prior import document_frequencies
from tests.support.news import SAMPLE
from tests.support.terms import analyser, senses, vector

HUANG = {"position": "linear", "alpha": 0.5, "title_boost": 1, "saturation": 1, "pair_words": 0}
EVERYTHING = analyser(text={"max_characters": 1 << 18})


def weights(terms):
    return dict(zip(terms.ids.tolist(), terms.weights.tolist(), strict=True))


def test_huangs_equation_3_3():
    found = weights(
        vector("Storm hits port. Port shuts. Ships wait. Port opens.", analyser(vectors=HUANG))
    )
    assert found[term_id("port")] == sum(1 - 0.5 * sentence / 4 for sentence in (1, 2, 4))
    assert found[term_id("ship")] == 1 - 0.5 * 3 / 4


def test_huangs_equation_3_4():
    huang = analyser(vectors=HUANG, gloss={"weights": "usage"})
    found = weights(vector("警察来了。警察走了。", huang))
    assert found[term_id("polic")] == pytest.approx((0.75 + 0.5) * senses("警察", huang)["police"])


def test_early_and_repeated_words_weigh_more():
    found = weights(vector("Ships wait. Ships leave. Crews rest.", title="Storm"))
    assert found[term_id("storm")] > found[term_id("wait")] > found[term_id("rest")]
    assert found[term_id("ship")] > found[term_id("wait")]


def test_a_term_has_its_label_kind_and_first_sentence():
    terms = vector("Protests grew in Ohio. Two ended.", title="Unrest")
    rows = zip(terms.labels.split("\n"), terms.kinds, terms.sentences, strict=True)
    assert {label: (kind, sentence) for label, kind, sentence in rows if label} == {
        "Unrest": (Kind.CONTENT, 0),
        "Protests": (Kind.CONTENT, 1),
        "grew": (Kind.CONTENT, 1),
        "Ohio": (Kind.PLACE, 1),
        "Two": (Kind.NUMBER, 2),
        "ended": (Kind.CONTENT, 2),
    }


def pairs(text):
    terms = vector(text)
    return set(terms.ids[terms.kinds == Kind.PAIR].tolist())


def test_pairs_are_ordered_and_stay_within_a_sentence():
    assert pairs("storm warnings") == pairs("Storms, a warning") != pairs("warning storm")
    assert pairs("Storm. Warning.") == set()


def test_chinese_pairs_ignore_script_and_segmentation():
    assert pairs("風暴") < pairs("暴风暴雨")


def test_each_group_has_its_share_of_a_short_vector():
    text = "风暴迫使港口关闭，数百名乘客在码头过夜，渡轮公司宣布退票，市长要求调查"
    kinds = vector(text, analyser(vectors={"max_terms": 10})).kinds
    assert np.bincount(np.digitize(kinds, [Kind.NATIVE, Kind.PAIR])).tolist() == [5, 3, 2]


def test_rare_terms_are_the_ones_kept():
    short = analyser(vectors={"max_terms": 1, "pair_words": 0})
    assert vector("people new year volcano", short).labels == "volcano"


@pytest.mark.parametrize(
    ("language", "common", "rare"),
    [
        (Language.ENGLISH, "peopl", "volcano"),
        (Language.CHINESE, "中国", "火山"),
        (Language.CHINESE, "china", "volcano"),
    ],
)
def test_the_prior_knows_common_terms_from_rare(language, common, rare):
    ids, fractions = document_frequencies(language)
    prior = dict(zip(ids.tolist(), fractions.tolist(), strict=True))
    assert 1 > prior[term_id(common)] > 10 * prior[term_id(rare)] > 0


def test_a_vector_does_not_depend_on_earlier_stories():
    stories = list(read_stories(sample.STORIES))
    forwards = [weights(EVERYTHING(story).vector) for story in stories]
    assert forwards == [weights(EVERYTHING(story).vector) for story in stories[::-1]][::-1]


PIECES = [
    *"aZé1,.:'-· \n\t万亿十一月日斯基王の😀\u0301\u200b\U00020000\U0010ffff",
    "WHO",
    "May",
    "U.S",
    "of",
]


@given(
    st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=60).map("".join)).filter(
        lambda text: text.replace("\0", "").strip()
    )
)
@example("a" * 250_000)
@example("Ann " * 60_000)
@example("9" * 250_000)
@example("斯" * 80_000)
@example("亿" * 80_000)
@example("A.\n" * 80_000)
def test_any_text_gives_a_sound_vector(text):
    terms = vector(text, EVERYTHING)
    size = len(terms.ids)
    assert size == len(terms.weights) == len(terms.kinds) == len(terms.sentences) <= MAX_TERMS
    assert len(terms.labels.split("\n")) == max(size, 1)
    assert (np.diff(terms.ids.astype(int)) > 0).all()
    assert (terms.ids < TERM_IDS).all()
    assert (np.isfinite(terms.weights) & (terms.weights > 0)).all()


@pytest.mark.parametrize("size", [7, 1000])
def test_a_story_is_analysed_alike_in_any_batch(size, monkeypatch):
    def plainly(analysis):
        return msgspec.to_builtins(analysis, enc_hook=np.ndarray.tolist)

    excerpts = [Excerpt.of(story, 4000) for story in SAMPLE]
    alone = Analyser(Config())
    expected = [plainly(alone.batch([excerpt])[0]) for excerpt in excerpts]
    # Nor does it matter which names the resolver has forgotten.
    monkeypatch.setattr("newsloom.entities.resolver._REMEMBERED", size)
    together = Analyser(Config())
    batches = [together.batch(excerpts[at : at + size]) for at in range(0, len(excerpts), size)]
    assert [plainly(analysis) for batch in batches for analysis in batch] == expected
