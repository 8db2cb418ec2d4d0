import numpy as np
import pytest

from newsloom.analysed import MAX_TERMS
from newsloom.errors import InvalidConfigError
from newsloom.story import Story

ALIASES = {"Verrow Holdings": ["VRW", "the Blue Shed", "维若", "verrowco"], "WHO": "那个组织"}


def terms(analysed):
    vector = analysed.vector
    return dict(zip(vector.ids.tolist(), vector.labels.split("\n"), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "Shares of Verrow Holdings fell.",
        "VRW's shares fell.",
        "Nobody trusts the Blue Shed now.",
        "shares of verrowco fell",
        "昨天維若的股价下跌。",
    ],
)
def test_an_alias_is_found_and_resolved(with_entities, text):
    names = with_entities(aliases=ALIASES)(Story(text=text)).names
    assert [(name.entity, name.label) for name in names] == [("Verrow_Holdings", "Verrow Holdings")]


@pytest.mark.parametrize("text", ["He painted the blue shed.", "the aVRW and VRWs", "who knows"])
def test_ordinary_words_and_parts_of_words_are_no_alias(with_entities, text):
    assert not any(name.entity for name in with_entities(aliases=ALIASES)(Story(text=text)).names)


@pytest.mark.parametrize(
    "story",
    [
        Story(text="She wore Blue. Shed no tears."),
        Story(text="She wore Blue! Shed no tears."),
        Story(title="She wore Blue", text="Shed no tears."),
        Story(text="这是一种思维。若不改变，就会落后。"),
    ],
)
def test_an_alias_stays_within_a_sentence(with_entities, story):
    names = with_entities(aliases=ALIASES)(story).names
    assert "Verrow_Holdings" not in [name.entity for name in names]


@pytest.mark.parametrize(
    ("alias", "written"),
    [
        ("St. Louis", "St. Louis"),
        ("St Louis", "St. Louis"),
        ("U.S. Steel", "U.S. Steel"),
        ("US Steel", "U.S. Steel"),
        ("Verrow Bros. Films", "Verrow Bros. Films"),
        ("Verrow! Japan", "Verrow! Japan"),
        ("Verrow.com", "Verrow.com"),
    ],
)
def test_a_stop_inside_an_alias_ends_no_sentence(with_entities, alias, written):
    names = with_entities(aliases={"Own": alias})(Story(text=f"They sued {written} today.")).names
    assert (written, "Own") in [(name.text, name.entity) for name in names]


def test_an_alias_may_extend_a_shipped_entity(with_entities):
    (name,) = with_entities(aliases=ALIASES)(Story(text="那个组织发出了警告。")).names
    assert name.entity == "World_Health_Organization"


@pytest.mark.parametrize(
    "own",
    [
        lambda build: build(aliases=ALIASES),
        lambda build: build(
            {"label": "Verrow Holdings", "aliases": ["VRW", "维若"], "type": "org"}
        ),
    ],
)
def test_own_names_give_two_stories_a_term_in_common(analyse, with_entities, own):
    a, b = Story(text="Regulators fined VRW."), Story(text="维若今天道歉。")
    assert not terms(analyse(a)).keys() & terms(analyse(b)).keys()
    analyse = own(with_entities)
    shared = terms(analyse(a)).keys() & terms(analyse(b)).keys()
    assert [terms(analyse(a))[term] for term in shared] == ["Verrow Holdings"]


def test_a_full_vector_stays_well_formed(with_entities):
    text = "VRW " + " ".join(
        f"w{a}{b}x" for a in "bcdfghjklmnpqrstvwz" for b in "abcdefghijklmnopqrstu"
    )
    analysed = with_entities(aliases=ALIASES)(Story(text=text))
    assert len(analysed.vector.ids) == MAX_TERMS
    assert (np.diff(analysed.vector.ids.astype(int)) > 0).all()
    assert "Verrow Holdings" in terms(analysed).values()


def test_an_alias_of_two_entities_is_refused(with_entities):
    with pytest.raises(InvalidConfigError, match="'VRW' names both 'Varrow' and 'Verrow'"):
        with_entities(aliases={"Verrow": ["VRW"], "Varrow": ["VRW"]})
