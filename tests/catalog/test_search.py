from itertools import chain, product
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from newsloom.analysed import TERM_IDS, Kind, Name
from newsloom.catalog import index
from newsloom.catalog.filters import InvalidQueryError, Order
from newsloom.catalog.tokens import tokenize
from newsloom.story import Story
from tests.support.decided import analyser, day, found

TWIN_OF_EARTHQUAKE = "zqljfkdnk"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("earthquake", "s1 s2 s3"),
        ("地震", "s1 s2 s3"),
        ("Japan 死亡 地震", "s2"),
        ("發生", "s2 s3"),
        ("央行", "s4 s5"),
        ("central bank", "s4 s5"),
        ("世卫", "s6 s7"),
        ("world health organization", "s6 s7"),
        ("earthquake bank", ""),
        ("the", "s1 s4 s6"),
        ("the heron", "s8"),
        ('heron" OR 1=1; -- *', ""),
        ('"heron"*', "s8"),
    ],
)
def test_search_finds_both_languages(news, query, expected):
    assert found(news.queries, query=query) == expected.split()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(st.sampled_from(["OR", "AND", "NOT", *'"()- ']) | st.text(max_size=3), max_size=9))
def test_any_text_is_a_query(news, parts):
    text = " ".join(parts)
    assert len(found(news.queries, query=text, entity=text, source=text)) <= 8
    assert found(news.queries, query=[text, "heron"])[-1] == "s8"


def test_words_that_share_a_term_id_are_told_apart(stored):
    seen = {}
    for word in map("zq{}k".format, map("".join, product("bcdfghjklmnp", repeat=4))):
        (key,) = analyser().segment(Story(title=word, lang="en")).keys.tolist()
        if (other := seen.setdefault(key % TERM_IDS, word)) != word:
            break
    assert other != word
    stored.add(f"The ferry is called {word}")
    assert found(stored.queries, query=word) == ["s1"]
    assert found(stored.queries, query=other) == []


def test_a_word_that_shares_its_term_id_with_a_gloss_finds_nothing(news):
    def term(word):
        return analyser().segment(Story(title=word, lang="en")).keys.item(0) % TERM_IDS

    assert term(TWIN_OF_EARTHQUAKE) == term("earthquake")
    assert found(news.queries, query=TWIN_OF_EARTHQUAKE) == []


def test_the_best_match_comes_first(stored):
    stored.add("Town meeting", text="The council met. " * 30 + "A glacier was mentioned.")
    stored.add("Glacier collapses", text="The glacier fell into the valley.")
    stored.add("Weekly notes", text="The council met again. " * 30 + "So was a glacier.")
    assert found(stored.queries, Order.TOP, query="glacier")[0] == "s2"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("heron OR doctors", "s6 s8"),
        ("heron or doctors", ""),
        ("river bank OR cuts rates", "s4 s5 s8"),
        ("bank AND heron", "s8"),
        ("bank NOT heron", "s4 s5"),
        ("bank -heron", "s4 s5"),
        ("NOT (bank OR 地震)", "s6 s7"),
        ("（heron OR 央行） NOT “river bank”", "s4 s5"),
        ("NOT NOT heron", "s8"),
        ('"river bank"', "s8"),
        ('"bank river"', ""),
        ('"nests on a river', "s8"),
        ('"nest on a river"', ""),
        ('"heron OR doctors"', ""),
        ('"Japan the quake"', ""),
        ("heron OR", "s8"),
        ('earthquake in "Japan"', "s1 s2 s3"),
        ('"央行" of (rates OR heron)', "s4 s5"),
        ("(earthquake) in (Japan)", "s1 s2 s3"),
        ("earthquake AND the", "s1 s2 s3"),
        ('earthquake "the"', "s1"),
        ("the -bank", "s1 s6"),
        ('the "!"', "s1 s4 s6"),
        ("(heron))", "s8"),
        ("bank - heron", "s8"),
        ("!?", ""),
    ],
)
def test_the_syntax(news, query, expected):
    assert found(news.queries, query=query) == expected.split()


@pytest.mark.parametrize("query", ["(" * 400, "NOT " * 100 + "a", "ferry " * 33, ("a" * 400,) * 3])
def test_too_large_a_search_is_refused(news, query):
    with pytest.raises(InvalidQueryError, match="at most"):
        found(news.queries, query=query)


@pytest.mark.parametrize(
    ("written", "typed", "is_found"),
    [
        ("向何鴻燊致敬", "何鸿燊", True),
        ("陶辉称", "陶輝", True),
        ("任何，鴻燊", "何鴻燊", False),
        ("迈可·蓬配奥", "迈可蓬配奥", True),
        ("使用Zorblat的人", "Zorblat", True),
        ("Zorblat’s chief", "Zorblat", True),
        ("ＺＯＲＢＬＡＴ", "Zorblat", True),
        ("Zo\u0301rblät", "Zorblat", True),
        ("Zorblatovia", "Zorblat", False),
        ("the Q.Z.X. board", "QZX", True),
        ("Blue\nShed", '"Blue Shed"', True),
        ("wore Blue. Shed no tears", '"Blue Shed"', False),
        ("St. Zorb", '"St Zorb"', True),
        ("about 12,500 of them", "12500", True),
        ("ZX-19 cases", "zx-19", True),
        ("삼성전자는", "삼성전자", True),
        ("Газпром заявил", "газпром", True),
        ("the man who knew", "WHO", False),
        ("the BoE said", "Boeing", False),
    ],
)
def test_what_is_written_anywhere_is_found(stored, written, typed, is_found):
    stored.add("Weekly notes", text="The council met again. " * 400 + written)
    expected = ["s1"] * is_found
    assert found(stored.queries, query=typed) == expected
    assert found(stored.queries, entity=typed) == expected


def test_every_character_can_be_indexed():
    characters = [chr(code) for code in range(0x32000)]
    counts = [len(tokens.keys) for tokens in tokenize(characters)]
    assert set(counts) == {0, 1}
    assert all(counts[ord(character)] for character in "a9é字のЖ")


def test_a_name_is_not_the_common_word(stored):
    stored.add("Roast turkey is dear", names=())
    stored.add("Floods in Turkey", names=())
    assert (
        found(stored.queries, entity="Turkey") == found(stored.queries, entity="土耳其") == ["s2"]
    )


def person(text, label=""):
    return (Name(text, Kind.PERSON, "", label),)


def test_a_listed_name_finds_its_other_forms(stored):
    stored.add("Mike Pompeo lands in Oslo")
    stored.add("Talks end", text="It went well, Pompeo said.", names=())
    stored.add("蓬佩奧抵達奧斯陸", names=())
    stored.add("Ellen Pompeo wins an award", text="Pompeo wept.", names=person("Ellen Pompeo"))
    stored.add("Awards night", text="Ellen Pompeo came too.", names=())
    stored.add("Michael R. Pompeo speaks", names=person("Michael R. Pompeo"))
    for typed in ("Mike Pompeo", "mike pompeo", "蓬佩奥"):
        assert found(stored.queries, entity=typed) == ["s1", "s2", "s3", "s6"]
    for typed in ("Mike Pompeo", '"Mike Pompeo"'):
        assert found(stored.queries, query=typed) == ["s1", "s2", "s3", "s6"]
    assert found(stored.queries, query="Oslo Mike Pompeo") == ["s1", "s3"]
    assert len(found(stored.queries, entity="Pompeo")) == 6
    assert found(stored.queries, entity="Ellen Pompeo") == ["s4", "s5"]


def test_forms_are_learned_from_the_stream_and_forgotten_with_it(stored):
    stored.add("佐布拉特抵达", names=person("佐布拉特", "Anna Zorblat"))
    stored.add("向佐布拉特致敬", names=())
    stored.add("Anna Zorblat lands", names=())
    stored.add("Talks end", text="Senator Zorblat left.", names=())
    stored.add("Match report", text="A goal by Peter Zorblat won it. Zorblat is 19.", names=())
    for typed in ("Anna Zorblat", "佐布拉特"):
        for wanted in ({"entity": typed}, {"query": typed}):
            assert found(stored.queries, **wanted) == ["s1", "s2", "s3", "s4"]
    stored.delete("s1")
    assert found(stored.queries, entity="Anna Zorblat") == ["s3", "s4"]


def test_a_transliteration_that_is_labelled_with_the_surname_alone(stored):
    stored.add("Anna Zorblat lands", names=person("Anna Zorblat"))
    stored.add("佐布拉特抵达", names=person("佐布拉特", "Zorblat"))
    stored.add("彭沛奥抵达", names=person("彭沛奥", "Pompeo"))
    assert found(stored.queries, entity="Anna Zorblat") == ["s1", "s2"]
    assert found(stored.queries, entity="Mike Pompeo") == ["s3"]


def test_only_a_proper_noun_is_translated_as_a_name(stored):
    stored.add("Amy Cooper speaks", names=person("Amy Cooper"))
    stored.add("两国加强合作", names=())
    stored.add("网易上市", names=())
    assert found(stored.queries, entity="Amy Cooper") == ["s1"]
    assert found(stored.queries, entity="NetEase") == ["s3"]


def test_a_shared_form_goes_with_the_label_that_its_story_gave(stored):
    for label in ("Zorb Commission", "Zorb Commission", "Quux Commission"):
        stored.add("佐监会罚款", names=(Name("佐监会", Kind.ORGANISATION, "", label),))
    assert found(stored.queries, entity="Zorb Commission") == ["s1", "s2"]
    assert found(stored.queries, entity="Quux Commission") == ["s3"]
    assert found(stored.queries, entity="佐监会") == ["s1", "s2", "s3"]


@pytest.mark.parametrize("seed", range(2))
def test_the_index_agrees_with_a_scan_through_edits(stored, monkeypatch, seed):
    monkeypatch.setattr(index, "_SEGMENT_TOKENS", 150)
    chance, texts, vocabulary = Random(seed), {}, ["zka", "zkb", "zkc", "燊", "犇", "淼"]

    def words(most):
        return " ".join(chance.choices(vocabulary, k=chance.randint(1, most)))

    for number in range(1, 200):
        texts[f"s{number}"] = words(12)
        stored.add(texts[f"s{number}"], names=())
        if chance.random() < 0.3:
            story = chance.choice(list(texts))
            if chance.random() < 0.5:
                texts[story] = words(12)
                stored.revise(story, texts[story], names=())
            else:
                del texts[story]
                stored.delete(story)
        if chance.random() < 0.15:
            phrase = words(3)
            expected = [story for story, text in texts.items() if phrase in text]
            assert found(stored.queries, query=f'"{phrase}"') == expected
    for story in texts:
        stored.delete(story)
    rows = stored.queries.connection.execute
    assert rows("SELECT count(*) > 5 FROM segments").fetchone() == (1,)
    assert not any(map(any, chain(*rows("SELECT runs, entries FROM postings"))))


def test_short_stories_fill_a_segment_by_their_number(stored, monkeypatch):
    monkeypatch.setattr(index, "SEGMENT_STORIES", 64)
    glaciers = [1, index.SEGMENT_STORIES - 1, index.SEGMENT_STORIES, index.SEGMENT_STORIES + 3]
    for number in range(1, index.SEGMENT_STORIES + 9):
        stored.add("Glacier melts" if number in glaciers else "Ferry sails", published=day(1))
    for query in ("glacier", "冰川"):
        assert found(stored.queries, query=query) == [f"s{number}" for number in glaciers]
