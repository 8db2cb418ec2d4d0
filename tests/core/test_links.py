from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from newsloom import Config, Level, Pipeline, Story
from newsloom.errors import NotFoundError
from newsloom.evaluation import actual_cost


@pytest.mark.parametrize("level", Level)
def test_the_samples_links_are_found(pipeline, labels, level):
    pairs = list(combinations(labels, 2))
    truth = np.array([labels[a][level] == labels[b][level] for a, b in pairs])
    decided = np.array([link.linked for link in pipeline.linker.link(pairs, level)])
    assert actual_cost(truth, decided) < 0.3


def test_two_raw_stories_link_across_languages_with_no_context(stories, labels):
    empty = Pipeline()
    link = empty.link(stories["en-01"], stories["zh-02"])
    assert link.linked
    assert ("Philippines", "菲律宾") in {(term.a, term.b) for term in link.evidence.terms}
    assert sum(link.evidence.components.values()) == pytest.approx(link.evidence.similarity)
    unrelated = [id_ for id_ in labels if labels[id_]["topic"] != labels["en-01"]["topic"]]
    assert not any(empty.link(stories["en-01"], stories[id_]).linked for id_ in unrelated)
    with pytest.raises(NotFoundError):
        empty.assignment("en-01")


@pytest.mark.parametrize("level", Level)
def test_a_score_depends_on_neither_the_order_nor_the_batch(pipeline, stories, level):
    pairs = [*combinations(list(stories)[:8], 2), (stories["en-01"], "zh-02")]
    together = [link.score for link in pipeline.linker.link(pairs, level)]
    assert [pipeline.link(a, b, level).score for a, b in pairs] == together
    assert [pipeline.link(b, a, level).score for a, b in pairs] == pytest.approx(together, abs=1e-4)


@pytest.mark.parametrize("level", Level)
def test_every_story_is_linked_to_itself(pipeline, stories, level):
    for linker in pipeline.linker, Pipeline().linker:
        assert all(link.linked for link in linker.link([(s, s) for s in stories.values()], level))
    assert all(link.linked for link in pipeline.linker.link([(s, s) for s in stories], level))


@pytest.mark.parametrize(
    "text",
    [
        "the of and",
        "。。。",
        "🙂",
        "x",
        "A puffin colony has returned to the island.",
        "Police praised a school choir.",
        "The central bank raised interest rates by a quarter point on Wednesday, citing inflation.",
    ],
)
def test_a_story_like_no_other_is_linked_to_nothing(pipeline, stories, text):
    pipeline.add(Story(id="blank", text=text))
    for level in Level:
        links = pipeline.linker.link([("blank", id_) for id_ in stories], level, evidence=True)
        assert all(0 <= link.score < 0.5 for link in links)


@pytest.mark.usefixtures("window_alone")
def test_a_story_that_has_left_the_window_still_links(stories):
    pipeline = Pipeline(Config().changed({"stream": {"window": 16}}))
    for story in stories.values():
        pipeline.add(story)
    assert pipeline.events.row_of("en-01") is None
    assert pipeline.link("en-01", "zh-02").linked


def test_similar_stories_are_ranked_and_in_both_languages(pipeline, stories, labels):
    found = pipeline.linker.similar("en-01", Level.TOPIC, limit=20)
    scores = [link.score for _, link in found]
    assert scores == sorted(scores, reverse=True)
    assert {"zh-02", "en-03"} <= dict(found).keys()
    assert {labels[id_]["topic"] for id_, _ in found} == {labels["en-01"]["topic"]}
    assert "en-01" in dict(pipeline.linker.similar(replace(stories["zh-02"], id="")))


def test_a_flood_of_reprints_hides_neither_the_copies_nor_the_follow_up(stories):
    pipeline = Pipeline()
    for copy in range(60):
        pipeline.add(replace(stories["en-01"], id=f"copy {copy}"))
    pipeline.add(stories["en-03"])
    assert len({pipeline.assignment(f"copy {copy}") for copy in range(60)}) == 1
    assert pipeline.link("copy 0", "copy 59").score > 0.9
    assert pipeline.link("copy 59", "en-03").linked


@pytest.mark.parametrize(
    ("title", "text", "linked"),
    [
        (
            "Dozens dead after Noto quake",
            "At least 48 people died in the earthquake in Japan's Ishikawa prefecture. Fires "
            "destroyed a market in Wajima, and soldiers were sent to the Noto Peninsula.",
            True,
        ),
        (
            "Strong earthquake hits northern Chile",
            "A magnitude 6.8 earthquake struck the Atacama region on Friday, collapsing houses "
            "and cutting power. Rescuers were searching the rubble in Copiapo.",
            False,
        ),
    ],
    ids=["follow-up", "look-alike"],
)
def test_two_stories_are_not_linked_for_want_of_others(title, text, linked):
    pipeline = Pipeline()
    first = Story(
        id="first",
        title="Strong earthquake hits central Japan",
        text="A magnitude 7.5 earthquake struck the Noto Peninsula in Ishikawa prefecture on "
        "Monday, collapsing houses and triggering a tsunami warning. Rescuers were searching the "
        "rubble in Wajima.",
    )
    pipeline.add(first)
    pipeline.add(Story(id="second", title=title, text=text))
    assert pipeline.link("first", "second").linked == linked
