"""Each service's own calls."""

import json

import grpc
import pytest

from newsloom import Pipeline, Story
from newsloom.config import PRESETS
from newsloom.decisions import Delete, Level, Merge, Move, Track
from newsloom.errors import InvalidStoryError, NewsloomError, NotFoundError
from newsloom.v1 import (
    analysis_pb2,
    clustering_pb2,
    clustering_pb2_grpc,
    gateway_pb2,
    gateway_pb2_grpc,
    linking_pb2,
    linking_pb2_grpc,
    segmentation_pb2,
    segmentation_pb2_grpc,
    topics_pb2,
    topics_pb2_grpc,
    translation_pb2,
    translation_pb2_grpc,
    vectorization_pb2,
    vectorization_pb2_grpc,
)
from tests.support.news import SAMPLE
from tests.support.tools import run

CHINESE = {"text": "特朗普在华盛顿会见了记者。"}


@pytest.fixture(scope="module")
def pipeline():
    pipeline = Pipeline()
    list(pipeline.extend(SAMPLE))
    return pipeline


def stub(system, service, kind):
    return kind(grpc.insecure_channel(system.processes(service)[0].grpc))


def code_of(call, request):
    with pytest.raises(grpc.RpcError) as raised:
        call(request)
    return raised.value.code().name


# This module comes first, so the system holds the sample and nothing else until the tests below.
@pytest.mark.parametrize("service", ["linking", "gateway"])
@pytest.mark.parametrize("level", Level)
def test_links_are_the_library_s(system, pipeline, service, level):
    raw = Story(title=SAMPLE[0].title, text=SAMPLE[0].text[:200])
    pairs = [(a.id, b.id) for a in SAMPLE[:20] for b in SAMPLE[:20]] + [(raw, "zh-02"), (raw, raw)]
    with system.connect(system.processes(service)[0].grpc) as client:
        assert client.link_many(pairs, level) == pipeline.linker.link(pairs, level)
        assert client.link(raw, "zh-02", level, evidence=True) == pipeline.link(raw, "zh-02", level)
        assert client.linked("en-01", level) == pipeline.linker.similar("en-01", level, 10)
        with pytest.raises(NotFoundError, match=raw.id):
            client.link(raw.id, "en-01")


@pytest.mark.parametrize("service", ["linking", "gateway"])
def test_a_batch_can_have_a_result_for_each_pair(system, pipeline, service):
    pairs = [("en-01", "nobody" if n % 100 == 7 else SAMPLE[n % 58].id) for n in range(300)]
    address = system.processes(service)[0].grpc
    with system.connect(address) as client:
        for (a, b), result in zip(pairs, client.link_each(pairs, evidence=True), strict=True):
            if b == "nobody":
                assert isinstance(result, NotFoundError) and "nobody" in str(result)
            else:
                assert result == pipeline.link(a, b)
        with pytest.raises(NotFoundError):
            client.link_many(pairs)
        with pytest.raises(NewsloomError, match="preset"):
            client.link_each(pairs, preset="none")
    others = [{"story": {"text": "a" * 2_000_000}}, {"story": {}}, {}, {"id": "zh-02"}]
    request = linking_pb2.BatchLinkRequest(
        pairs=[{"a": {"id": "en-01"}, "b": b} for b in others], errors_per_pair=True
    )
    links = stub(system, service, linking_pb2_grpc.LinkingServiceStub).BatchLink(request).links
    assert [(one.error.code, one.HasField("linked")) for one in links] == [
        *[(3, False)] * 3,
        (0, True),
    ]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_link_by_a_preset(system, pipeline, preset):
    (expected,) = pipeline.linker.link([("en-01", "zh-02")], Level.EVENT, preset=preset)
    assert system.client.link("en-01", "zh-02", preset=preset) == expected


def test_topics_and_clustering_answer_from_their_state(system, pipeline):
    event, topic = pipeline.assignment("en-01")
    topics = stub(system, "topics", topics_pb2_grpc.TopicsServiceStub)
    found = topics.GetAssignment(topics_pb2.GetAssignmentRequest(story_id="en-01"))
    assert (found.event, found.topic) == (event, topic)
    assert topics.ResolveTopic(topics_pb2.ResolveTopicRequest(topic=topic)).topic == topic
    assert code_of(topics.ResolveTopic, topics_pb2.ResolveTopicRequest(topic=999)) == "NOT_FOUND"

    events = stub(system, "clustering", clustering_pb2_grpc.ClusteringServiceStub)
    copy = {"title": SAMPLE[0].title, "text": SAMPLE[0].text, "published": SAMPLE[0].published}
    assert events.MatchEvent(clustering_pb2.MatchEventRequest(story=copy)).event.id == event
    stranger = clustering_pb2.MatchEventRequest(story={"text": "Marmalade, knitting and tubas."})
    assert not events.MatchEvent(stranger).HasField("event")
    assert code_of(events.ResolveEvent, clustering_pb2.ResolveEventRequest()) == "NOT_FOUND"


def test_the_stateless_stages_show_their_work(system):
    segment = stub(system, "segmentation", segmentation_pb2_grpc.SegmentationServiceStub).Segment
    assert "特朗普" in segment(segmentation_pb2.SegmentRequest(story=CHINESE)).words
    assert code_of(segment, segmentation_pb2.SegmentRequest()) == "INVALID_ARGUMENT"

    translate = stub(system, "translation", translation_pb2_grpc.TranslationServiceStub).Translate
    glosses = translate(translation_pb2.TranslateRequest(story=CHINESE)).glosses
    assert ("特朗普", "trump") in {(gloss.word, gloss.sense.lower()) for gloss in glosses}

    service = stub(system, "vectorization", vectorization_pb2_grpc.VectorizationServiceStub)
    terms = service.Vectorize(vectorization_pb2.VectorizeRequest(story=CHINESE)).terms
    assert ("特朗普", analysis_pb2.KIND_PERSON) in {(term.label, term.kind) for term in terms}


@pytest.mark.parametrize("service", ["linking", "gateway"])
@pytest.mark.parametrize(
    "fault",
    [
        {"a": {}},
        {"a": {"story": {"text": " "}}},
        {"a": {"story": {"text": "x" * 300_000}}},
        {"a": {"story": {"text": "x" * 3_000_000}}},
        {"preset": "nobody2000"},
        {"level": 9},
    ],
    ids=["no story", "empty", "large", "huge", "preset", "level"],
)
def test_a_faulty_link_request(system, service, fault):
    request = linking_pb2.LinkRequest(**{"a": {"id": "en-01"}, "b": {"id": "zh-02"}} | fault)
    link = stub(system, service, linking_pb2_grpc.LinkingServiceStub).Link
    assert code_of(link, request) == "INVALID_ARGUMENT"


def test_the_client_names_an_unknown_level(system):
    with pytest.raises(InvalidStoryError, match="no level 'story'"):
        system.client.link("en-01", "zh-02", "story")
    with pytest.raises(NewsloomError, match="event or topic"):
        system.client.merge("story", 1, 2)


def test_a_link_can_wait_for_a_position(system):
    link = stub(system, "linking", linking_pb2_grpc.LinkingServiceStub).Link
    position = system.client.poll(0, 0).position + 1
    request = linking_pb2.LinkRequest(a={"id": "later"}, b={"id": "en-01"}, min_position=position)
    answer = link.future(request)
    system.client.submit([Story(id="later", text="It came later.")])
    assert answer.result().as_of == position


def test_faulty_stories_are_refused_and_the_others_stored(system):
    submit = stub(system, "gateway", gateway_pb2_grpc.GatewayServiceStub).Submit
    stories = [{"id": "blank"}, {"id": "sound", "text": "Fine."}, {"text": "长" * 90_000}]
    with pytest.raises(InvalidStoryError, match=r"'blank': empty.*stories\[2\]: too large"):
        system.client.call(submit, gateway_pb2.SubmitRequest(stories=stories))
    assert system.client.wait()
    assert system.client.link("sound", "sound").linked
    receipt = submit(gateway_pb2.SubmitRequest(stories=stories, list_refusals=True))
    assert (receipt.ids, [one.index for one in receipt.refusals]) == (["sound"], [0, 2])


def test_the_indentation_of_metadata_does_not_count(system):
    submit = stub(system, "gateway", gateway_pb2_grpc.GatewayServiceStub).Submit
    metadata = {"values": [0] * 70_000}
    story = {"id": "indented", "text": "Fine.", "metadata_json": json.dumps(metadata, indent=8)}
    position = submit(gateway_pb2.SubmitRequest(stories=[story])).position
    assert system.client.story("indented", min_position=position).metadata == metadata


def test_stories_at_the_size_limit_go_through(system):
    words = " ".join(f"{number:x}" for number in range(70_000))
    characters = "".join(chr(0x4E00 + number * 7919 % 20_000) for number in range(87_000))
    texts = [words[:262_000], characters, "\1" * 262_000 + "a", "A. " * 87_000]
    receipt = system.feed(Story(id=f"limit{i}", text=text) for i, text in enumerate(texts))
    assert len(system.client.link_many((one, one) for one in receipt.ids)) == len(texts)


@pytest.mark.parametrize(
    "edit", [Delete("nobody"), Move("en-01", 9999), Merge(Level.TOPIC, 1, 9999)], ids=str
)
def test_a_caller_learns_of_a_refused_edit(system, edit):
    with pytest.raises(NotFoundError, match=r"nobody|9999"):
        system.client.edit(edit)


@pytest.mark.parametrize("name", ["", "  "])
def test_a_tracked_topic_needs_a_name(system, name):
    with pytest.raises(NewsloomError, match="needs a name"):
        system.client.edit(Track(name, ("en-01",)))


def test_waiting_can_be_given_up(system):
    assert not system.client.wait(10**9, timeout=0.1)


def test_too_many_pairs_are_refused(system):
    with pytest.raises(NewsloomError, match="100,000"):
        system.client.link_many([("a", "b")] * 100_001)


@pytest.mark.conda
@pytest.mark.parametrize("service", ["linking", "gateway"])
def test_grpcurl_needs_no_proto_files(system, service):
    a, b = ({"story": {"title": story.title, "text": story.text}} for story in SAMPLE[:2])
    request = json.dumps({"a": a, "b": b, "level": "LEVEL_TOPIC", "evidence": True})
    address = system.processes(service)[0].grpc
    result = run("grpcurl", "-plaintext", "-d", request, address, "newsloom.v1.LinkingService/Link")
    assert {"linked", "score", "evidence"} <= json.loads(result.stdout).keys()
