import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.analysed import Kind
from newsloom.arrays.keys import keys_of
from tests.support.terms import segmented


def numbers(text):
    story = segmented(text)
    return story.keys[story.order[story.kinds == Kind.NUMBER]].tolist()


def normal(*forms):
    return keys_of("".join(f"{form}\n" for form in forms)).tolist()


@pytest.mark.parametrize(
    ("value", "texts"),
    [
        ("2", ["two", "2", "两人受伤", "２", "2nd"]),
        ("25", ["twenty-five", "二十五", "25岁"]),
        ("305", ["三百零五", "three hundred five"]),
        ("100000", ["十万", "10万人", "十萬", "100,000", "one hundred thousand", "0.1 million"]),
        ("12000", ["1万2000", "一万二千", "1.2万"]),
        ("120000000", ["1.2亿美元", "$120 million", "一亿二千万"]),
        ("3000000000000", ["3万亿", "3 trillion", "3,000bn"]),
        ("2020", ["二〇二〇年", "2020"]),
        ("7.5", ["7.5级", "7.50%"]),
        ("0.25", ["0.25"]),
        ("5/25", ["May 25", "25 May", "5月25日", "五月二十五日", "May 25th"]),
        ("1/3", ["Jan. 3", "1月3号"]),
        ("6/0", ["in June", "6月", "六月份"]),
    ],
)
def test_a_value_is_one_term_however_it_is_written(value, texts):
    assert {text: numbers(text) for text in texts} == dict.fromkeys(texts, normal(value))


@pytest.mark.parametrize(
    "text", ["三星", "四川", "万一", "十分", "一名", "they may march", "Theresa May resigned"]
)
def test_words_that_only_look_like_numbers_are_not(text):
    assert numbers(text) == []


def test_neighbouring_numbers_stay_apart():
    assert numbers("two 19-year-olds") == normal(2, 19)
    assert numbers("12，345") == normal(12, 345)


@given(st.integers(0, 10**12))
def test_grouped_digits_are_their_value(value):
    assert numbers(f"{value:,}") == normal(value)
