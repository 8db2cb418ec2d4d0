import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.analysed import Kind
from tests.support.terms import analyser, keys, names, segmented, words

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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Brent crude rose as the MSCI index fell.", {}),
        ("A bus overturned on Nathan Road.", {"Nathan Road": PLACE}),
        ("Shares of NetEase and Geely rose.", {"NetEase": ORGANISATION, "Geely": ORGANISATION}),
        ("Fans met Ilse K. Varnhagen.", {"Ilse K. Varnhagen": PERSON}),
        ("這本書有日文和英文版本", {}),
        ("助理處長陶輝稱，警方會繼續調查。", {"陶輝": PERSON}),
        ("各界向何鴻燊致敬", {"何鴻燊": PERSON}),
        ("澜图科技：上半年净利润增长", {"澜图科技": ORGANISATION}),
        ("澜图科技（苏州）有限公司今日成立", {"澜图科技（苏州）有限公司": ORGANISATION}),
        ("渔船在青岛西北约40公里处沉没", {"青岛": PLACE}),
        ("Critics blamed Wuhan for the delay.", {"Wuhan": PLACE}),
        ("代表来自广东、江苏", {"广东": PLACE, "江苏": PLACE}),
        ("警方表示，李男酒後駕車，林女受傷送醫。", {}),
        ("布伦特原油上涨，MSCI指数下跌。", {}),
        ("Veterans hurt by an IED were offered RSV jabs.", {}),
        ("澜图科技(003816.SZ)公告，利润增长。", {"澜图科技": ORGANISATION}),
        ("網易和吉利股價上升。", {"網易": ORGANISATION, "吉利": ORGANISATION}),
        ("周启铭（图右二）与陈家豪（左一）出席活动。", {"周启铭": PERSON, "陈家豪": PERSON}),
    ],
)
def test_what_looks_like_a_name_and_where_a_name_ends(text, expected):
    assert names(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "President Lai Ching-te met Ban Ki-moon and Kim Jong-un.",
            {"Lai Ching-te", "Ban Ki-moon", "Kim Jong-un"},
        ),
        (
            "Tsai Ing-wen spoke with Yoon Suk-yeol and Hou Yu-ih.",
            {"Tsai Ing-wen", "Yoon Suk-yeol", "Hou Yu-ih"},
        ),
        ("Voters chose Ilse Ocasio-Cortez.", {"Ilse Ocasio-Cortez"}),
        ("Talks were led by Abdel Fattah el-Sissi.", {"Abdel Fattah el-Sissi"}),
        ("A Taiwan-based firm joined a Biden-led effort.", {"Taiwan", "Biden"}),
        ("A Joe Biden-era rule hit the Elon Musk-run firm.", {"Joe Biden", "Elon Musk"}),
        ("The Joe Biden-Xi Jinping summit ended.", {"Joe Biden", "Xi Jinping"}),
    ],
)
def test_a_hyphen_joins_the_parts_of_a_name_and_nothing_else(text, expected):
    assert names(text).keys() == expected


def test_an_unknown_chinese_name_is_one_word():
    assert words("各界向何鴻燊致敬") == ["各界", "何鴻燊", "致敬"]
    assert keys("市長周啟銘表示") == keys("市长周启铭表示")


def test_own_words_overrule_the_tagger():
    own = analyser(text={"words": {"Texas": "person", "Ohio": "content", "青石湾渡": "place"}})
    assert names("It rained in Texas and Ohio.", own) == {"Texas": PERSON}
    assert names("他们抵达青石湾渡", own) == {"青石湾渡": PLACE}


@pytest.mark.parametrize(
    ("title", "text", "about", "credits"),
    [
        ("Storm hits Texas - Reuters", "", {"Texas"}, {"Reuters"}),
        ("", "HOUSTON (AP) — A storm hit Texas.", {"HOUSTON", "Texas"}, {"AP"}),
        ("", "By Ann Lee\nA storm hit Texas.", {"Texas"}, {"Ann Lee"}),
        ("", "（中央社記者周啟銘台北1日電）颱風吹襲日本。", {"日本"}, {"中央社", "周啟銘", "台北"}),
        ("", "新华社北京6月3日电 台风登陆日本。", {"日本"}, {"新华社", "北京"}),
        ("Reuters cuts jobs in Texas - Reuters", "", {"Reuters", "Texas"}, set()),
    ],
)
def test_credits_are_marked_and_come_last(title, text, about, credits):
    found = segmented(text, title=title).names
    assert {name.text for name in found if name.credit} == credits
    assert {name.text for name in found[: len(about)]} == about
    assert credits.isdisjoint(words(text, title=title))


@pytest.mark.parametrize(
    "text",
    [
        "据路透社报道，台风吹袭日本。",
        "台风吹袭日本。\n周铭/陈豪（路透社，法新社等）",
        "台风吹袭日本。(完)\n我们的标准：汤森路透“信任原则”",
        "5月20日 - 路透东京5月19日 - 台风吹袭日本。",
    ],
)
def test_an_agency_that_is_cited_or_signs_off_is_a_credit(text):
    assert [name.text for name in segmented(text).names if not name.credit] == ["日本"]


def test_an_outlet_that_is_cited_may_be_a_subject_too():
    found = segmented("据路透社报道，当局驱逐了路透社的两名雇员。").names
    assert [(name.text, name.credit) for name in found] == [("路透社", False)]


def test_an_outlet_is_still_a_credit_where_its_reporter_is_told_something():
    found = segmented("（中央社1日電）居民告訴中央社記者，颱風吹襲日本。").names
    assert [(name.text, name.credit) for name in found] == [("日本", False), ("中央社", True)]


@given(st.lists(st.sampled_from([*"周启铭向公司市·（）、。 \n.-'1", "Ann", "of", "Inc", "北京"])))
def test_any_name_is_a_piece_of_its_story(pieces):
    text = "Ohio " + "".join(pieces)
    for name in names(text):
        assert "".join(name.split()) in "".join(text.split())
        assert name.count("（") == name.count("）")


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


def test_a_legislators_party_is_no_name():
    found = names("The bill came from Tom Emmer, R-Minn., and Ann Verrow (D-Ohio) on Monday.")
    assert "Tom Emmer" in found
    assert not {"R", "D"} & set(found)


def test_the_people_of_a_place_are_no_name():
    assert not [name for name in names("丹麦民众抗议美国言论") if name.endswith("民众")]


@pytest.mark.parametrize("severed", ["The Dow J", "It is made in Copenhag"])
def test_a_summary_that_is_cut_off_in_a_name_gives_no_piece_of_it(severed):
    opening = "Shares rose in Seoul. They fell later. Then they rose. Traders went home. "
    assert list(names(opening + severed)) == ["Seoul"]
    assert "Ann Verrow" in names(f"{opening}So did Ann Verrow.")
    assert "Ann Verrow" in names("An interview with Ann Verrow")
