import pytest

from newsloom.analysed import Kind
from newsloom.arrays.keys import term_id
from newsloom.gloss.romanisation import romanise
from tests.support.terms import analyser, senses, shared_terms, vector


def test_a_story_meets_its_translation():
    shared = shared_terms(
        "特朗普稱，美國警察在明尼阿波利斯逮捕十萬名抗議者",
        "Trump says U.S. police arrested 100,000 protesters in Minneapolis",
    )
    assert shared == {
        "Trump": "特朗普",
        "U.S.": "美國",
        "police": "警察",
        "arrested": "逮捕",
        "100,000": "十萬",
        "protesters": "抗議者",
        "Minneapolis": "明尼阿波利斯",
    }


@pytest.mark.parametrize(
    ("chinese", "english"),
    [
        ("川普", "Trump"),
        ("蓬佩奥", "Pompeo"),
        ("泽连斯基", "Zelensky"),
        ("弗洛伊德", "Floyd"),
        ("世衞", "WHO"),
        ("美方", "American"),
        ("新冠肺炎", "COVID-19"),
        ("利亚布科夫", "Ryabkov"),
        ("市长周启铭", "Qiming"),
        ("苹果发布iPhone", "iPhones"),
    ],
)
def test_names_meet(chinese, english):
    assert english in shared_terms(chinese, english)


@pytest.mark.parametrize(("name", "english"), [("库什纳", "Kushner"), ("佛洛依德", "Floyd")])
def test_a_transliteration_is_read_by_sound(name, english):
    assert romanise(name, False)[0].word == english


@pytest.mark.parametrize(
    ("chinese", "stem", "kind"),
    [
        ("特朗普", "trump", Kind.PERSON),
        ("北京", "beij", Kind.PLACE),
        ("华为", "huawei", Kind.ORGANISATION),
    ],
)
def test_a_glossed_name_keeps_its_kind(chinese, stem, kind):
    terms = vector(chinese)
    kinds = dict(zip(terms.ids.tolist(), terms.kinds.tolist(), strict=True))
    assert kinds[term_id(stem)] == kind
    assert kinds[term_id(chinese)] == Kind.NATIVE_NAME


def test_a_word_of_stop_words_is_not_glossed_by_its_characters():
    assert senses("从未") == {}


def test_usage_factors_sum_to_one():
    weights = senses("重要", analyser(gloss={"weights": "usage"})).values()
    assert sum(weights) == pytest.approx(1, abs=0.02)
