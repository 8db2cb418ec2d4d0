import unicodedata
from itertools import pairwise

import jieba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom import sample
from newsloom.analysed import Kind
from newsloom.arrays.lines import encode
from newsloom.config import Config
from newsloom.formats.reading import read_stories
from newsloom.story import Excerpt
from newsloom.text.character_table import plain_text
from newsloom.text.chinese_words import load_dictionary, word_starts
from newsloom.text.segmenter import Segmenter
from tests.support.terms import analyser, keys, names, segmented, words


def test_stop_words_go_and_order_stays():
    assert words("The ferry didn't reach the harbour, and it's late") == [
        "ferry",
        "reach",
        "harbour",
        "late",
    ]
    assert words("他们已经在港口等待渡轮了") == ["港口", "等待", "渡轮"]


@pytest.mark.parametrize(
    "forms",
    [
        ("protests", "protesting", "Protested"),
        ("shot", "shooting", "shoots"),
        ("organisation", "organization"),
        ("cease-fire", "ceasefire"),
        ("glorping", "glorped"),
        ("Erdoğan", "Erdogan", "Erdogan's", "Erdogan’s", unicodedata.normalize("NFD", "Erdoğan")),
        ("U.S.", "US", "USA", "United States", "America", "Americans"),
        ("China", "Chinese"),
        ("North Korea", "North Korean", "N. Korea"),
        ("WHO", "W.H.O.", "World Health Organization"),
        ("COVID-19", "Covid", "coronavirus"),
        ("G7", "G-7", "Ｇ７"),
        ("国际经济", "國際經濟"),
        ("世卫", "世衛", "世衞"),
    ],
)
def test_forms_of_a_word_are_one_term(forms):
    found = {tuple(keys(form)) for form in forms}
    assert len(found) == 1
    assert found != {()}


def test_the_two_koreas_share_no_term():
    assert not set(keys("North Korea")) & set(keys("South Korea"))


def test_sentences_survive_abbreviations_and_wrapped_lines():
    story = segmented(
        "Dr. Okafor met J. Lind in the U.S. capital. Prices rose 2.5\n"
        "points! Ships left.\n港口关闭。船停航",
        title="Talks end. Markets cheer",
    )
    assert story.sentences.tolist() == [0] * 4 + [1] * 5 + [2] * 4 + [3] * 2 + [4] * 2 + [5] * 2


def test_lines_of_a_transcript_in_lower_case_are_sentences():
    assert segmented("storm hits port\nships wait").sentences.tolist() == [0, 0, 0, 1, 1]


def test_capitals_mark_capitalised_words_and_chinese_names():
    assert segmented("storms hit Texas").capitals.tolist() == [False, False, True]
    assert segmented("暴雨袭击北京").capitals.tolist() == [False, False, True]


def test_only_the_start_of_a_long_story_is_read():
    assert words("ferry " * 4 + "harbour", analyser(text={"max_characters": 12})) == ["ferry"] * 2


def test_own_words_stay_whole_and_have_their_kind():
    own = analyser(text={"words": {"青石灣渡": "organisation", "Blue Heron": "place"}})
    assert words("青石湾渡宣布停航", own) == ["青石湾渡", "宣布", "停航"]
    assert names("青石湾渡宣布停航", own) == {"青石湾渡": Kind.ORGANISATION}
    assert names("They sailed to Blue Heron.", own) == {"Blue Heron": Kind.PLACE}
    assert "青石湾渡" not in words("青石湾渡宣布停航")


def cut(text, *own_words):
    starts = word_starts(encode(text), load_dictionary(own_words)).nonzero()[0]
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]


def test_chinese_is_cut_as_jieba_cuts_it():
    stories = [story for story in read_stories(sample.STORIES) if story.id.startswith("zh")]
    assert stories
    for text in (plain_text(story.text) for story in stories):
        ours, theirs = cut(text), jieba.lcut(text, HMM=False)
        # Latin letters and digits are read by the scanner, wherever either cuts them.
        assert [w for w in ours if not w.isascii()] == [w for w in theirs if not w.isascii()]


def test_an_own_word_wins_over_the_words_that_overlap_it():
    assert cut("渡轮停航") == ["渡轮", "停航"]
    assert cut("渡轮停航", "轮停航") == ["渡", "轮停航"]
    assert cut("") == []


@given(st.lists(st.sampled_from(["Hong Kong", "US", "Quillports", "of", "3", "Tsai Ing-wen"])))
def test_the_quick_keys_of_an_english_text_are_its_keys(pieces):
    segment, text = Segmenter(Config()), " ".join(pieces)
    whole = segment(Excerpt("", text, lang="en"))
    assert segment.english_keys(text).tolist() == whole.keys.tolist()
