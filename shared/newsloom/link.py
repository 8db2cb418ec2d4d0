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
class Difference:
    """Names or numbers of one kind: those that only the first story has, and only the second."""

    kind: Kind
    a: tuple[str, ...]
    b: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Evidence:
    # The weightiest first.
    terms: tuple[SharedTerm, ...]
    # Each component's part of the stories' similarity, by name; the parts sum to `similarity`.
    components: dict[str, float]
    similarity: float
    # What speaks against a link.
    differences: tuple[Difference, ...] = ()


@dataclass(frozen=True, slots=True)
class Link:
    linked: bool
    # From 0 to 1.
    score: float
    evidence: Evidence | None = None
    # Whether an editor's merge or move decided it. The score is then 1 or 0.
    corrected: bool = False
