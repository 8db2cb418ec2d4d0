"""The answer to whether two stories are linked."""

from dataclasses import dataclass

from newsloom.analysed import Kind


@dataclass(frozen=True, slots=True)
class SharedTerm:
    """A term of both stories, as each one labels it, and its share of their similarity."""

    a: str
    b: str
    kind: Kind
    share: float


@dataclass(frozen=True, slots=True)
class Evidence:
    # The weightiest first.
    terms: tuple[SharedTerm, ...]
    # Each component's part of the stories' similarity, by name; the parts sum to `similarity`.
    components: dict[str, float]
    similarity: float


@dataclass(frozen=True, slots=True)
class Link:
    linked: bool
    # From 0 to 1.
    score: float
    evidence: Evidence | None = None
