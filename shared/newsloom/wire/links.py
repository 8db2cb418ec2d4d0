"""Links, and the stories that they are asked about."""

from newsloom.errors import InvalidStoryError, NewsloomError
from newsloom.link import Difference, Evidence, Link, SharedTerm
from newsloom.story import Story
from newsloom.v1 import linking_pb2
from newsloom.wire.analysis import read_kind, write_kind
from newsloom.wire.status import code_of, error_numbered
from newsloom.wire.stories import read_level, read_story, write_story

LinkMessage = linking_pb2.PairLink | linking_pb2.LinkResponse

MAX_PAIRS = 100_000
# A message may quote an id of any length, and a batch of them must fit on the bus.
_MAX_ERROR_LENGTH = 300


def check_batch(request: linking_pb2.BatchLinkRequest) -> None:
    if len(request.pairs) > MAX_PAIRS:
        raise NewsloomError(f"a batch may have {MAX_PAIRS:,} pairs, not {len(request.pairs):,}")
    # It is the whole batch's fault, and must not pass as that of each pair.
    read_level(request.level)


def write_ref(story: str | Story, message: linking_pb2.StoryRef) -> None:
    if isinstance(story, str):
        message.id = story
    else:
        write_story(story, message.story)


def read_ref(message: linking_pb2.StoryRef) -> str | Story:
    if story_id := message.id:
        return story_id
    if not message.HasField("story"):
        raise InvalidStoryError("give each story as an id or as a raw story")
    return read_story(message.story)


def write_link(link: Link, message: LinkMessage) -> None:
    message.linked = link.linked
    message.score = link.score
    message.corrected = link.corrected
    if evidence := link.evidence:
        message.evidence.similarity = evidence.similarity
        message.evidence.components.update(evidence.components)
        for one in evidence.differences:
            message.evidence.differences.add(kind=write_kind(one.kind), a=one.a, b=one.b)
        for term in evidence.terms:
            message.evidence.terms.add(
                a=term.a, b=term.b, kind=write_kind(term.kind), share=term.share
            )


def write_error(error: NewsloomError, message: linking_pb2.PairLink) -> None:
    message.error.code = code_of(error).value[0]
    message.error.message = str(error)[:_MAX_ERROR_LENGTH]


def read_result(message: linking_pb2.PairLink) -> Link | NewsloomError:
    if not message.HasField("error"):
        return read_link(message)
    return error_numbered(message.error.code, message.error.message)


def read_link(message: LinkMessage) -> Link:
    if not message.HasField("evidence"):
        return Link(message.linked, message.score, corrected=message.corrected)
    found = message.evidence
    terms = tuple(SharedTerm(t.a, t.b, read_kind(t.kind), t.share) for t in found.terms)
    differences = tuple(
        Difference(read_kind(d.kind), tuple(d.a), tuple(d.b)) for d in found.differences
    )
    evidence = Evidence(terms, dict(found.components), found.similarity, differences)
    return Link(message.linked, message.score, evidence, message.corrected)
