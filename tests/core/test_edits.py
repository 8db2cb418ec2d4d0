from dataclasses import replace
from datetime import timedelta

import pytest

from newsloom import Config, Level, Pipeline
from newsloom.decisions import Delete, Merge, Move, Outcome, Track
from newsloom.errors import NotFoundError


def other_topic(labels):
    return next(id_ for id_, label in labels.items() if label["topic"] != labels["en-01"]["topic"])


def test_a_revision_keeps_its_assignment_and_is_compared_by_its_new_text(pipeline, stories, labels):
    other, before = stories[other_topic(labels)], pipeline.assignment("en-01")
    update = pipeline.add(replace(other, id="en-01"))
    assert update.events.outcome == Outcome.REVISED
    assert pipeline.assignment("en-01") == before
    assert pipeline.link("en-01", other.id).evidence.similarity > 0.95
    assert pipeline.add(stories["en-01"]).events.outcome == Outcome.REPEATED


@pytest.mark.parametrize("level", Level)
def test_a_rewritten_story_is_linked_by_what_it_now_says(pipeline, stories, level, tmp_path):
    pipeline.add(replace(stories["en-06"], id="en-01"))
    pipeline.save(tmp_path / "saved")
    for revised in pipeline, Pipeline.load(tmp_path / "saved"):
        assert not revised.link("en-01", "en-03", level).linked
        assert revised.link("en-01", "zh-07", level).linked


@pytest.mark.parametrize("level", Level)
def test_the_later_is_merged_into_the_earlier_and_keeps_resolving(pipeline, labels, level):
    other = other_topic(labels)
    first, second = (getattr(pipeline.assignment(id_), level) for id_ in ("en-01", other))
    pipeline.edit(Merge(level, into=second, absorbed=first))
    assert getattr(pipeline.assignment(other), level) == first
    assert getattr(pipeline, f"{level}s").resolve(second) == first


def test_a_story_that_was_moved_out_is_never_merged_back(pipeline, stories):
    pipeline.edit(Move("en-03", 0))
    for copy in range(8):
        story = stories["en-03" if copy % 2 else "en-01"]
        pipeline.add(replace(story, id=f"copy-{copy}", text=story.text[: 150 + 30 * copy]))
    assert pipeline.assignment("en-03").event != pipeline.assignment("en-01").event


def test_a_deleted_story_is_unknown_and_a_feed_cannot_bring_it_back(pipeline, stories):
    pipeline.edit(Delete("en-01"))
    assert pipeline.add(stories["en-01"]).events.outcome == Outcome.REPEATED
    with pytest.raises(NotFoundError):
        pipeline.link("en-01", "zh-02")


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (Delete("nothing"), "no story 'nothing'"),
        (Move("en-01", 999), "no event 999"),
        (Merge(Level.EVENT, 1, -1), "no event -1"),
        (Merge(Level.TOPIC, 999, 1), "no topic 999"),
        (Track("storm", ("nothing",)), "no story 'nothing'"),
    ],
)
def test_an_edit_of_what_does_not_exist_is_refused_by_name(pipeline, edit, reason):
    update = pipeline.edit(edit)
    assert reason in update.events.reason + update.topics.reason


@pytest.mark.parametrize("window", [16, 1000])
@pytest.mark.usefixtures("window_alone")
def test_one_english_example_tracks_a_topic_in_both_languages(stories, labels, window):
    pipeline = Pipeline(Config().changed({"stream": {"window": window}}))
    first, *rest = stories.values()
    pipeline.add(first)
    pipeline.edit(Track("storm", (first.id,)))
    flagged = {story.id for story in rest if pipeline.add(story).topics.tracked}
    on_topic = {
        story.id for story in rest if labels[story.id]["topic"] == labels[first.id]["topic"]
    }
    assert flagged <= on_topic
    assert len(flagged) >= 0.7 * len(on_topic)
    assert {id_[:2] for id_ in flagged} == {"en", "zh"}


def test_a_revision_corrects_the_date_that_the_model_goes_by(stories):
    first, second = stories["en-01"], stories["en-03"]
    right, corrected = Pipeline(), Pipeline()
    wrong = replace(second, published=second.published - timedelta(days=3650))
    list(right.extend([first, second]))
    list(corrected.extend([first, wrong, second]))
    scores = [pipeline.link(first.id, second.id).score for pipeline in (right, corrected)]
    assert scores[1] == pytest.approx(scores[0], abs=0.01)
    cluster, _ = corrected.events.clusters.view(corrected.assignment(second.id).event)
    assert cluster["time_sum"] / cluster["dated"] >= first.published.timestamp()


def test_a_revised_story_is_found_by_its_new_terms_and_not_by_its_old(pipeline, stories):
    def finds_it(story):
        window = pipeline.events.window
        window.host(0, pipeline.analyser(story), None)
        return window.rows["en-01"] in window.nearest(window.profile(0))

    new = replace(stories["en-01"], title="Zither quartet tours Andorra", text="")
    assert finds_it(stories["en-01"]) and not finds_it(new)
    pipeline.add(new)
    assert finds_it(new) and not finds_it(stories["en-01"])


def test_topics_never_merge_at_a_merge_threshold_of_1(stories, labels):
    pipeline = Pipeline(Config().changed({"topics": {"merge_threshold": 1}}))
    list(pipeline.extend([stories["en-01"], stories[other_topic(labels)]]))
    update = pipeline.edit(Merge(Level.EVENT, 1, 2))
    assert update.events.merges and not update.topics.merges
    assert pipeline.assignment(other_topic(labels)) == pipeline.assignment("en-01")
    assert pipeline.topics.resolve(2) == 2
