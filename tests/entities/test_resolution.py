import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.analysed import Kind, Language
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.entities.forms import form_key
from newsloom.entities.resolver import Resolver
from newsloom.story import Story
from newsloom.vectors.prior import rarities


def entities(analyse, text, **fields):
    return [name.entity for name in analyse(Story(text=text, **fields)).names]


def labels(analyse, text):
    return [name.label or name.text for name in analyse(Story(text=text)).names]


@pytest.mark.parametrize(
    ("entity", "english", "chinese"),
    [
        (
            "World_Health_Organization",
            ["WHO", "the World Health Organization", "the W.H.O.", "World Health Organisation"],
            ["世卫", "世衛", "世卫组织", "世界衛生組織"],
        ),
        ("United_States", ["the U.S.", "the US", "the United States"], ["美国", "美國"]),
        ("Donald_Trump", ["Trump", "Donald Trump", "Donald J. Trump"], ["特朗普", "川普"]),
        ("Wuhan", ["Wuhan"], ["武汉", "武漢市"]),
        ("New_Zealand", ["New Zealand"], ["新西兰", "紐西蘭"]),
    ],
)
def test_every_form_is_one_entity(analyse, entity, english, chinese):
    for form in english:
        assert entities(analyse, f"Critics blamed {form} for the delay.") == [entity], form
    for form in chinese:
        assert entities(analyse, f"很多人都在批评{form}，原因不明。") == [entity], form


def test_a_story_lists_an_entity_once(analyse):
    text = "The World Health Organization met today. Doctors urged the WHO to act."
    assert labels(analyse, text) == ["World Health Organization"]


def test_an_unknown_name_is_no_entity(analyse):
    (name,) = analyse(Story(text="Police arrested Marta Quillfeather on Monday.")).names
    assert (name.text, name.entity, name.label) == ("Marta Quillfeather", "", "")


@pytest.mark.parametrize(
    ("text", "entity"),
    [
        ("Voters in Georgia queued outside Atlanta to elect a governor.", "Georgia_(US_state)"),
        ("Protests in Georgia filled Tbilisi, as Russia watched.", "Georgia_(country)"),
        ("英国首相约翰逊今天谈到脱欧。", "Boris_Johnson"),
    ],
)
def test_the_story_decides_between_namesakes(analyse, text, entity):
    assert entity in entities(analyse, text)


def test_a_common_surname_needs_evidence(analyse):
    assert entities(analyse, "The farmer, Mr Johnson, lost forty sheep.") == [""]
    assert "Boris_Johnson" not in entities(analyse, "农场主约翰逊丢了四十只羊。")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The judge heard Marta Quill. Later, Quill wept and Quill left.", ["Marta Quill"]),
        ("The shop is run by Ellen Biden. Customers say Biden bakes well.", ["Ellen Biden"]),
        ("Fans cheered Michael Jordan. They said Jordan never missed.", ["Michael Jordan"]),
        ("商人马尔科·罗西尼今天出庭。法官说，罗西尼有罪。", ["Marco Rossini"]),
        (
            "He wrote to the Tidal Research Council. Staff at the TRC replied.",
            ["Tidal Research Council"],
        ),
    ],
)
def test_a_short_form_goes_with_its_full_name(analyse, text, expected):
    assert labels(analyse, text) == expected


def test_a_shared_surname_goes_with_its_usual_bearer(analyse):
    text = "Guests met Ivanka Trump and then Donald Trump. Later Trump spoke, and Trump left."
    assert labels(analyse, text) == ["Donald Trump", "Ivanka Trump"]


def test_a_country_is_not_taken_for_a_company_named_after_it(analyse):
    names = analyse(Story(text="中国今天表示，中国公司将继续投资。")).names
    assert [name.text for name in names if name.entity == "China"] == ["中国"]


def test_an_editors_entities_come_first(analyse):
    found = entities(analyse, "Rain fell on Wuhan.", entities=("世卫", "Unheard Of"))
    assert found == ["World_Health_Organization", "", "Wuhan"]


def test_resolution_can_be_turned_off(with_entities):
    assert entities(with_entities(resolve=False), "Rain fell on Wuhan.") == [""]
    assert entities(with_entities(builtin=False), "Rain fell on Wuhan.") == [""]


def test_kinds_decide_between_namesakes(with_entities):
    analyse = with_entities(
        {"id": "town", "label": "Verrow", "type": "place"},
        {"id": "man", "label": "Verrow", "type": "person"},
    )
    assert entities(analyse, "It rained in Verrow.") == ["town"]
    assert entities(analyse, "They thanked Mr Verrow.") == ["man"]


def test_strict_kinds_refuse_an_entity_of_another_kind(with_entities):
    firm, text = {"id": "firm", "label": "Verrow", "type": "company"}, "Investors sued Verrow."
    (name,) = with_entities(firm)(Story(text=text)).names
    assert (name.entity, name.kind) == ("firm", Kind.ORGANISATION)
    assert entities(with_entities(firm, strict_kinds=True), text) == [""]


def test_descriptions_decide_in_either_language(with_entities):
    shared = {"label": "Verrow", "aliases": ["维罗公司"], "type": "company"}
    analyse = with_entities(
        {"id": "bank", "description": "bank that gives loans to farmers", **shared},
        {"id": "airline", "description": "airline with flights from a small airport", **shared},
    )
    assert entities(analyse, "Farmers owe Verrow for their loans.") == ["bank"]
    assert entities(analyse, "Storms made Verrow cancel its flights.") == ["airline"]
    assert entities(analyse, "维罗公司取消了机场的所有航班。") == ["airline"]


def test_an_english_knowledge_base_gains_the_shipped_chinese_names(with_entities):
    analyse = with_entities({"id": "Q7817", "label": "World Health Organization"})
    assert entities(analyse, "世卫今天发出警告。") == ["Q7817"]


def test_lookup_needs_no_story():
    resolver = Resolver(Config(), rarities(Language.ENGLISH))
    assert resolver.lookup("the U.S.A.").entity == "United_States"
    assert resolver.lookup("世衛").label == "World Health Organization"
    assert resolver.lookup("Johnson") is None
    assert resolver.lookup("Who") is None


def test_a_name_gives_its_other_forms():
    config = Config().changed({"entities": {"aliases": {"Donald Trump": "the Donald"}}})
    resolver = Resolver(config, rarities(Language.ENGLISH))
    assert {"川普", "特朗普", "trump", "Donald Trump", "the Donald"} <= set(resolver.forms("川普"))
    assert "johnson" not in resolver.forms("Boris Johnson")
    assert resolver.forms("Marta Quillfeather") == ("Marta Quillfeather",)


@given(st.text(max_size=30))
def test_any_text_has_a_key_on_one_line(text):
    assert "\n" not in form_key(text)
    assert form_key(f"{text}.") == form_key(text) or text.endswith(("s", "S"))


@pytest.mark.parametrize(
    ("title", "text", "source", "credit"),
    [
        ("Storm nears", "An official told Reuters of the plan.", "Reuters", True),
        ("风暴逼近", "一名官员对路透表示，港口已经关闭。", "Reuters Chinese", True),
        ("Reuters cuts jobs", "Reuters will close two offices.", "Reuters", False),
        ("Jobs go", "Reuters will close two offices.", "The Harbour Post", False),
    ],
)
def test_a_story_is_about_its_own_outlet_only_if_the_headline_is(title, text, source, credit):
    found = Analyser(Config())(Story(title=title, text=text, source=source)).names
    assert [name.credit for name in found if name.label == "Reuters"] == [credit]


def test_a_body_that_has_dates_in_the_dictionary_is_no_person():
    found = Analyser(Config())(Story(text="國際聯盟於1920年在日內瓦成立。")).names
    assert (found[0].text, found[0].kind) == ("國際聯盟", Kind.ORGANISATION)


@pytest.mark.parametrize(
    ("text", "full"),
    [
        ("The Chicago Cubs signed a pitcher. The Cubs said so on Monday.", "Chicago Cubs"),
        (
            "The Minnesota Bureau of Criminal Apprehension withdrew. The BCA gave no reason.",
            "Minnesota Bureau of Criminal Apprehension",
        ),
    ],
)
def test_a_body_is_listed_once_with_and_without_its_place(text, full):
    assert [name.text for name in Analyser(Config())(Story(text=text)).names] == [full]
