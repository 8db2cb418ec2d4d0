import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from newsloom import Config, Pipeline, Story, sample
from newsloom.decisions import Delete
from newsloom.evaluation import bcubed
from newsloom.evaluation.files import read_key
from newsloom.formats.reading import read_stories
from newsloom.formats.records import to_record

PAPERS = ("huang2003", "zhao2009", "stajner2009")
STORIES = list(read_stories(sample.STORIES))
LABELS = read_key(sample.LABELS)
DAY = datetime(2025, 3, 1, tzinfo=UTC)
FERRY = Story(
    id="ferry",
    text="A ferry sank near Port Alder in a storm. Captain Maria Olsen and the crew were rescued.",
    published=DAY,
)
VOTE = Story(id="vote", text="Voters elected a new mayor after a recount of postal ballots.")


def fed(preset, stories=(), **changes):
    pipeline = Pipeline(Config.load(preset=preset).changed({"stream": {"window": 128}} | changes))
    list(pipeline.extend(stories))
    return pipeline


@pytest.fixture(scope="module", params=PAPERS)
def paper(request):
    return fed(request.param, STORIES)


def test_a_preset_tells_the_samples_events_from_other_topics(paper):
    events, topics = LABELS.at("event"), LABELS.at("topic")
    others = [story.id for story in STORIES if story.id != "en-01"]
    links = paper.linker.link([("en-01", other) for other in others], "event")
    scores = dict(zip(others, (link.score for link in links), strict=True))
    same = [scores[other] for other in others if events[other] == events["en-01"]]
    apart = [scores[other] for other in others if topics[other] != topics["en-01"]]
    assert 1 >= min(same) > max(apart) >= 0


@pytest.mark.parametrize("pair", [("en-01", "zh-02"), ("zh-02", "zh-02"), ("en-01", "en-01")])
def test_a_link_is_symmetric_and_its_evidence_adds_up(paper, pair):
    link = paper.link(*pair)
    assert link.linked
    assert paper.link(*pair[::-1]).score == pytest.approx(link.score)
    assert sum(link.evidence.components.values()) == pytest.approx(link.evidence.similarity)
    assert 0 < sum(term.share for term in link.evidence.terms) <= 1 + 1e-9


def test_a_story_scores_the_same_by_id_and_whole(paper):
    a, b = STORIES[:2]
    assert paper.link(a, b).score == paper.link(a.id, b.id).score


def test_a_story_with_no_terms_is_linked_to_nothing(paper):
    link = paper.link(Story(text="It is."), "en-01")
    assert (link.linked, link.score, link.evidence.terms) == (False, 0, ())


@pytest.mark.parametrize("preset", PAPERS)
def test_a_request_may_name_a_preset(preset):
    pair = FERRY, replace(FERRY, text="Maria Olsen was rescued when her ferry sank.")
    (asked,) = fed("default").linker.link([pair], evidence=True, preset=preset)
    assert asked == fed(preset).link(*pair)


def test_language_factors_scale_the_default_model_too():
    factors = {"event_factors": {"mixed": 0.5}}
    plain, scaled = fed("default", STORIES[:4]), fed("default", STORIES[:4], links=factors)
    assert scaled.link("en-01", "zh-02").score == plain.link("en-01", "zh-02").score / 2
    assert scaled.link("en-01", FERRY).score == plain.link("en-01", FERRY).score


@pytest.mark.parametrize(("adjusted", "event"), [(True, 2), (False, 1)])
def test_huang_parts_events_by_time(adjusted, event):
    later = replace(FERRY, id="later", published=DAY + timedelta(days=11))
    pipeline = fed("huang2003", [FERRY, later], events={"huang": {"time_adjustment": adjusted}})
    assert pipeline.assignment("later") == (event, 1)


def test_huang_multiplies_similarity_time_and_language():
    weights = {"people": 0, "places": 0, "organisations": 0}
    pipeline = fed("huang2003", [FERRY], events={"huang": {"weights": weights}})
    update = pipeline.add(replace(FERRY, id="later", published=DAY + timedelta(days=5)))
    assert update.events.score == pytest.approx(1 * 0.6 * 0.8, abs=0.01)


def test_huang_groups_the_sample_and_resumes_from_a_snapshot(tmp_path):
    whole, half = fed("huang2003", STORIES), fed("huang2003", STORIES[:30])
    half.save(tmp_path / "state")
    resumed = Pipeline.load(tmp_path / "state", half.config)
    list(resumed.extend(STORIES[30:]))
    assigned = {story.id: whole.assignment(story.id) for story in STORIES}
    assert assigned == {story.id: resumed.assignment(story.id) for story in STORIES}
    assert bcubed(LABELS.at("topic"), {id_: at.topic for id_, at in assigned.items()}).f1 > 0.6


def test_a_background_corpus_brings_events_on_one_topic_closer(tmp_path):
    inquiry = Story(id="inquiry", text="An inquiry blamed the hull and the owner of the ferry.")
    both = [replace(FERRY, id=str(n), text=f"{FERRY.text} {inquiry.text}") for n in range(3)]
    path = tmp_path / "background.jsonl"
    path.write_text("\n".join(json.dumps(to_record(story)) for story in both))

    def fit(**huang):
        topics = {"threshold": 0, "huang": huang}
        return fed("huang2003", [FERRY], events={"threshold": 1}, topics=topics).add(inquiry)

    assert fit(background=[path]).topics.score > fit().topics.score


def test_zhao_adds_shared_pairs_to_the_cosine():
    reordered = replace(FERRY, text=" ".join(sorted(FERRY.text.replace(".", "").split())))
    pipeline = fed("zhao2009", links={"zhao": {"restrictions": ["distance"], "distance": 0}})
    same, shuffled = pipeline.link(FERRY, FERRY), pipeline.link(FERRY, reordered)
    assert same.evidence.components == pytest.approx({"cosine": 1, "cooccurrence": 1})
    assert same.score == pytest.approx(1)
    assert (
        shuffled.evidence.components["cooccurrence"] < 0.5 < shuffled.evidence.components["cosine"]
    )


@pytest.mark.parametrize(("resolve", "shared"), [(True, True), (False, False)])
def test_stajner_matches_an_entity_however_it_is_written(resolve, shared):
    a = Story(text="Officials of the WHO arrived on Monday.")
    pipeline = fed("stajner2009", entities={"resolve": resolve})
    for b in (
        Story(text="A report by the World Health Organization."),
        Story(text="世卫发表声明。"),
    ):
        assert (pipeline.link(a, b).evidence.components["entities"] > 0) == shared


@pytest.mark.parametrize("field", ["entities", "keywords", "topics"])
def test_stajner_weighs_an_editors_annotation_by_its_rarity(field):
    a, b = (replace(story, **{field: ("Harbour safety",)}) for story in (FERRY, VOTE))
    pipeline = fed("stajner2009", [replace(VOTE, id=f"plain {n}") for n in range(8)])
    assert pipeline.link(FERRY, VOTE).score == 0
    rare = pipeline.link(a, b).evidence.components[field]
    list(pipeline.extend(replace(b, id=str(number)) for number in range(8)))
    assert rare > pipeline.link(a, b).evidence.components[field] > 0
    for number in range(8):
        pipeline.edit(Delete(str(number)))
    assert pipeline.link(a, b).evidence.components[field] == pytest.approx(rare)
