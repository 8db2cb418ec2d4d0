"""English names as BERT finds them, to label text that has no labels."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from newsloom.analysed import Kind

MODEL = "dslim/bert-base-NER"
_CACHE = Path(__file__).parents[2] / ".cache" / "training" / "bert-base-NER.json"
KINDS = {"PER": Kind.PERSON, "LOC": Kind.PLACE, "ORG": Kind.ORGANISATION}
_BATCH = 24

# A name's start, end and kind.
Span = tuple[int, int, int]


def taught(texts: Sequence[str]) -> list[list[Span]]:
    """The names in each text. They take minutes to find, and so are kept between runs."""
    found = json.loads(_CACHE.read_bytes()) if _CACHE.exists() else {}
    if new := sorted(set(texts).difference(found)):
        found |= {new[at]: spans for at, spans in _find(new)}
        _CACHE.parent.mkdir(parents=True, exist_ok=True)
        _CACHE.write_text(json.dumps(found))
    return [list(map(tuple, found[text])) for text in texts]


def _find(texts: Sequence[str]) -> Iterator[tuple[int, list[Span]]]:
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    tokenise = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForTokenClassification.from_pretrained(MODEL, dtype=torch.bfloat16).eval()
    # BERT would not see a line break, and would run a headline into the text.
    texts = [text.replace("\n", ".") for text in texts]
    order = sorted(range(len(texts)), key=lambda at: len(tokenise.tokenize(texts[at])))
    for first in range(0, len(order), _BATCH):
        rows = order[first : first + _BATCH]
        batch = tokenise([texts[at] for at in rows], padding=True, return_tensors="pt")
        with torch.inference_mode():
            best = model(**batch).logits.argmax(-1).tolist()
        for at, encoding, tags in zip(rows, batch.encodings, best, strict=True):
            labels = map(model.config.id2label.get, tags)
            pieces = zip(encoding.word_ids, encoding.offsets, labels, strict=True)
            yield at, _spans([list(word) for _, word in groupby(pieces, lambda piece: piece[0])])


def _spans(words: list[list[tuple[int | None, tuple[int, int], str]]]) -> list[Span]:
    """A word has the tag of its first piece."""
    spans: list[Span] = []
    previous = None
    for pieces in words:
        (number, (start, _), tag), (_, (_, end), _) = pieces[0], pieces[-1]
        kind = None if number is None else KINDS.get(tag[2:])
        if kind is not None:
            if kind == previous and tag.startswith("I"):
                start = spans.pop()[0]
            spans.append((start, end, kind))
        previous = kind
    return spans
