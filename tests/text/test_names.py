import pytest

from newsloom.analysed import Kind
from tests.support.terms import keys, names, segmented, words

PERSON, PLACE, ORGANISATION = Kind.PERSON, Kind.PLACE, Kind.ORGANISATION


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Mayor Ilse Varnhagen met the Harbour Authority in Quillport on Monday.",
            {"Ilse Varnhagen": PERSON, "Harbour Authority": ORGANISATION, "Quillport": PLACE},
        ),
        (
            "Floods closed Tarn County, the Ministry of Transport said.",
            {"Tarn County": PLACE, "Ministry of Transport": ORGANISATION},
        ),
        ("It went to NBC anchor Dave Varnhagen.", {"NBC": ORGANISATION, "Dave Varnhagen": PERSON}),
        (
            "Ferry Holdings Inc. sued the Ports and Canals Agency.",
            {"Ferry Holdings Inc.": ORGANISATION, "Ports and Canals Agency": ORGANISATION},
        ),
        ("It pleased Democrat Ilse Varnhagen.", {"Ilse Varnhagen": PERSON}),
        ("It pleased Chief Justice David Varnhagen.", {"David Varnhagen": PERSON}),
        (
            "The Justice Department wrote to the Ministry of Justice.",
            {"Justice Department": ORGANISATION, "Ministry of Justice": ORGANISATION},
        ),
        ("周一和星期五，美元兑港元下跌，时报称韩朝会谈", {}),
        ("French growers saw GDP fall before Election Day.", {}),
        ("Obama Visits Flooded Towns In Texas", {"Obama": PERSON, "Texas": PLACE}),
        ("OBAMA VISITS FLOODED TOWNS IN TEXAS", {"OBAMA": PERSON, "TEXAS": PLACE}),
        ("奥巴马访问北京大学", {"奥巴马": PERSON, "北京大学": ORGANISATION}),
        ("市长周启铭在上海表示", {"周启铭": PERSON, "上海": PLACE}),
        ("議員陳林淑芬表示", {"陳林淑芬": PERSON}),
        ("教练约翰·卡尔诺夫斯基辞职", {"约翰·卡尔诺夫斯基": PERSON}),
        ("然後香港市民關注高水平的安全法", {"香港": PLACE}),
    ],
)
def test_names_and_their_kinds(text, expected):
    assert names(text) == expected


def test_a_surname_follows_the_full_name():
    assert names("It suited coach Ilse Jordan. Fans thanked Jordan.")["Jordan"] == PERSON


def test_the_body_tells_which_words_of_a_headline_are_names():
    title = "Anchor Shares Fall After Fire"
    assert names("The anchor was lost.", title=title) == {}
    assert "Anchor" in names("Shares in Anchor fell, and investors blame Anchor.", title=title)


def test_names_are_ranked_and_counted():
    story = segmented("Rain hit Ohio. Texas was dry, as Texas often is.", title="Heat in Texas")
    assert [name.text for name in story.names] == ["Texas", "Ohio"]
    assert story.name_counts.tolist() == [3, 1]


@pytest.mark.parametrize(
    ("headline", "expected"),
    [
        ("US quits WHO", ["US", "quits", "WHO"]),
        ("US QUITS WHO", ["US", "QUITS", "WHO"]),
        ("WHO WARNS OF CHOLERA", ["WHO", "WARNS", "CHOLERA"]),
        ("WHO WILL WIN THE CUP", ["WIN", "CUP"]),
        ("SAILOR WHO FLED IS FOUND", ["SAILOR", "FLED", "FOUND"]),
        ("Sailor Who Fled Warned Us", ["Sailor", "Fled", "Warned"]),
        ("who warned us", ["warned"]),
    ],
)
def test_acronyms_are_told_from_words(headline, expected):
    assert words(title=headline) == expected


def test_the_body_settles_an_acronym_in_a_headline():
    found = keys("The World Health Organization agreed.", title="BRAZIL JOINS WHO VACCINE PLAN")
    assert found.count(keys("WHO")[0]) == 2
