import pytest

from newsloom.entities.store import KnowledgeBase


@pytest.mark.parametrize(
    ("forms", "label", "within"),
    [
        (["Shenzhen", "深圳", "深圳市"], "Shenzhen", ("Guangdong", "China")),
        (["Guangdong", "廣東省"], "Guangdong", ("China",)),
        (["Luzon", "呂宋島"], "Luzon", ("Philippines",)),
        (["Taipei", "台北", "臺北市"], "Taipei", ("Taiwan",)),
        (["Mong Kok", "旺角"], "Mong Kok", ("Hong Kong", "China")),
        (["Khan Yunis", "汗尤尼斯"], "Khan Younis", ("Gaza", "Palestine")),
        (["Osaka", "Ōsaka", "大阪府"], "Osaka", ("Japan",)),
        (["Seattle", "西雅图"], "Seattle", ("Washington", "United States")),
        (["Yorkshire"], "Yorkshire", ("England", "United Kingdom")),
        (["Korea", "南韓"], "South Korea", ()),
        (["Peru", "秘魯"], "Peru", ()),
    ],
)
def test_a_place_knows_what_it_lies_in(resolve, forms, label, within):
    for form in forms:
        (name,) = resolve(f"[place {form}]").names
        assert (name.label, name.within) == (label, within), form


@pytest.mark.parametrize(
    ("text", "within"),
    [
        ("A fire in [place Cambridge] was seen in [place Boston].", "Massachusetts"),
        ("A fire in [place Cambridge] shocked [place Britain].", "England"),
        ("[place Illinois] police went to [place Springfield].", "Illinois"),
        ("A storm hit [place Paris], [place Texas].", "Texas"),
        ("A runner from [place Texas] won in [place Paris].", "Île-de-France"),
        ("[place 辽宁]多地降雪，[place 朝阳]的学校停课。", "Liaoning"),
        ("[place 北京]多地降雪，[place 朝阳]的学校停课。", "Beijing"),
    ],
)
def test_the_storys_places_decide_between_namesakes(resolve, text, within):
    namesakes = {"Cambridge", "Springfield", "Paris", "Chaoyang"}
    (name,) = (name for name in resolve(text).names if name.label in namesakes)
    assert within in name.within


def test_with_no_hint_and_no_clear_leader_a_place_stays_unresolved(resolve):
    (name,) = resolve("[place 剑桥]今天下雨。").names
    assert (name.entity, name.label, name.within) == ("", "Cambridge", ())


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("[organisation 證監會]今日在[place 香港]起訴兩人。", "Securities and Futures Commission"),
        ("[organisation 证监会]今天发布新规。", "China Securities Regulatory Commission"),
        (
            "[organisation 外交部]在[place 台北]舉行記者會。",
            "Taiwanese Ministry of Foreign Affairs",
        ),
        ("[organisation 外交部]在[place 北京]举行记者会。", "Chinese Foreign Ministry"),
        ("[organisation 外交部]在[place 巴黎]举行记者会。", "Foreign Ministry"),
        ("[organisation 國會]在[place 台北]審議，民主黨派反對。", "Parliament"),
    ],
)
def test_the_storys_places_decide_whose_body_is_meant(resolve, text, label):
    assert resolve(text).names[0].label == label


def test_a_street_is_where_the_storys_places_are(resolve):
    street = "A bus overturned on [place Quill Street]"
    assert resolve(f"{street} in [place Leeds].").names[0].within[0] == "Leeds"
    assert resolve(f"{street}, far from [place Leeds] or [place Lima].").names[0].within == ()


def test_what_a_place_lies_in_is_the_label_of_another():
    rows = KnowledgeBase()._query("SELECT label, within FROM entities WHERE kind = 1")
    chains = {(label, *within.splitlines()) for label, within in rows}
    assert all(chain[1:] in chains for chain in chains if len(chain) > 1)
