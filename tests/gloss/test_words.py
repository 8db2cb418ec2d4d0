import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom import Pipeline, Story
from newsloom.analysed import Kind, Name
from newsloom.gloss.words import Glosser, shipped_glosser
from newsloom.v1 import decision_pb2
from newsloom.wire.analysis import read_analysed, write_analysed
from newsloom.wire.decisions import redact
from training.headline_words import Headline, choose_phrases


@pytest.mark.parametrize(
    ("title", "gloss"),
    [
        ("日本發生地震", "Japan earthquake"),
        ("警方：未拘捕學生", "Police: not arrest student"),
        ("地震 警方「不」拘捕（１）", "Earthquake; police “not” arrest (１)"),
        (
            "2.5億 3多萬 12千 7成 1,200萬 3万亿",
            "250 million over 30,000 12,000 70% 12 million 3 trillion",
        ),
        ("2023年10月7日 B-52 3.5% 9日", "2023 October 7 B-52 3.5% day 9"),
        ("中警方在地震中", "China police in earthquake in"),
        ("警方龘", "Police 龘"),
    ],
)
def test_a_headline_is_glossed_in_its_own_order(title, gloss):
    words = "日本 Japan,发生 ,地震 earthquake,警方 police,未 not,不 not,拘捕 arrest,学生 student"
    phrases = dict(pair.split(" ") for pair in f"{words},在 in,中 in,^中 China".split(","))
    assert Glosser(phrases).headline(title, ()) == gloss


@pytest.mark.parametrize(
    ("title", "gloss"),
    [
        ("國安法", "National security law"),
        ("港區國安法", "Hong Kong National Security Law"),
        ("貨幣政策", "Monetary policy"),
        ("日本央行", "Bank of Japan"),
    ],
)
def test_a_compound_is_whole_in_a_headline_and_as_a_key_term(title, gloss):
    assert shipped_glosser().headline(title, ()) == gloss
    assert shipped_glosser().term(title).lower() == gloss.lower()


@pytest.mark.parametrize(
    ("title", "english"),
    [
        ("國安法實施", "law"),
        ("政府採購法", "law"),
        ("採購法實施", "France/law"),
        ("法總統", "French"),
        ("世界糧食日", "day"),
        ("建築美", "beauty/US"),
        ("歡迎美參議員", "US"),
        ("抵達美", "US"),
        ("職業德", "virtue/Germany"),
        ("批評德總理", "Germany"),
    ],
)
def test_a_lone_character_is_a_suffix_or_a_country_by_its_place(title, english):
    pieces = shipped_glosser().pieces(title, ())
    assert [gloss for piece, gloss in pieces if piece in "法日美德"] == [english]


@pytest.mark.parametrize(
    ("title", "character", "english"),
    [
        ("與5間大學合作", "間", ""),
        ("檢獲5萬隻大閘蟹", "隻", ""),
        ("損失113兆", "兆", "trillion"),
        ("學校與醫院間", "間", "between"),
        ("2026台", "台", "Taiwan"),
    ],
)
def test_a_character_after_a_number_is_a_measure_word(title, character, english):
    assert dict(shipped_glosser().pieces(title, ()))[character] == english


@pytest.mark.parametrize("words", ["載人 龍 飛船", "隱性 傳播 鏈", "紐約 期油"])
def test_a_text_is_cut_into_its_likeliest_words(words):
    pieces = shipped_glosser().pieces(words.replace(" ", ""), ())
    assert [piece for piece, _ in pieces] == words.split()


def test_training_completes_a_compound_that_alignment_cut_short():
    senses = {
        "货币": {"currency": 0.9, "monetary": 0.3},
        "政策": {"policy": 1.0},
        "货币政策": {"monetary": 1.0, "policy": 0.9},
        "副主席": {"vice": 1.0},
        "孟晚舟": {"Meng": 1.0},
    }
    phrases = choose_phrases([], senses, {"副主席": ["vice chair"]}, {"孟晚舟": "Meng Wanzhou"})
    assert phrases["货币政策"] == "monetary policy"
    assert phrases["副主席"] == "vice chair"
    assert phrases["孟晚舟"] == "Meng Wanzhou"


def test_the_longest_name_is_kept_whole():
    names = [
        Name("高雄", Kind.PLACE, label="Kaohsiung"),
        Name("高雄港", Kind.PLACE, label="The Port"),
    ]
    assert Glosser({"到": "to"}).headline("高雄港到高雄", names) == "The Port to Kaohsiung"


def test_an_unknown_person_goes_by_the_sound():
    gloss = Glosser({"玛丽": "Mary", "索": "search"}).headline(
        "瑪麗索", [Name("瑪麗索", Kind.PERSON)]
    )
    assert gloss == "Malisuo"


@given(st.text("12.,万亿成月日年 \n\u3000警方中A-'_<İ😀") | st.text())
def test_the_pieces_are_the_whole_text(text):
    names = [Name(name, Kind.PERSON, label="Someone") for name in ("警方", "方中", "")]
    pieces = shipped_glosser().pieces(text, names)
    assert "".join(piece for piece, _ in pieces) == text


def test_every_chinese_story_has_a_gloss_and_no_other():
    pipeline = Pipeline()
    pipeline.add(Story(id="a", title="蔡英文不會訪問日本"))
    pipeline.add(Story(id="b", text="日本發生地震。警方正在調查。"))
    pipeline.add(Story(id="c", title="Police arrest 12"))
    titled, untitled, english = (story.gloss for story in pipeline.records().stories)
    assert titled == "Tsai Ing-wen will not visit Japan"
    assert untitled.startswith("Japan") and untitled.endswith("earthquake.")
    assert english == ""


def test_a_gloss_travels_with_its_story_and_is_erased_with_it():
    analysed, message = Pipeline().analyser(Story(title="日本地震")), decision_pb2.EventDecision()
    write_analysed(analysed, message.analysis)
    assert read_analysed(analysed.story, message.analysis).gloss == "Japan earthquake"
    redact(message)
    assert b"earthquake" not in message.SerializeToString()


def test_headlines_teach_their_own_sense_of_a_word():
    senses = {
        "称": {"weigh": 0.6},
        "米": {"rice": 1.0},
        "茶": {"tea": 1.0},
        "报告": {"report": 1.0},
    }
    headlines = [
        Headline(f"报告称 {word}", (), f"Report says {en}")
        for word, en in [("米", "rice"), ("茶", "tea")]
    ]
    assert choose_phrases([], senses, {}, {})["称"] == "weigh"
    assert choose_phrases(headlines * 4, senses, {}, {})["称"] == "says"


@pytest.mark.parametrize(
    "word", ["无国界", "不符合", "不承认", "未发现", "没有受伤", "不支持", "无人伤亡"]
)
def test_a_negation_is_not_lost(word):
    assert re.search(
        r"(?i)\b(no|not|without|un\w+|in\w+|dis\w+|refuse)\b", shipped_glosser().headline(word, ())
    )
