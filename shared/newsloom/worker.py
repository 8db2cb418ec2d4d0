"""The stateless stages in a second process, ahead of the stateful ones in this."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice

import msgspec
import numpy as np

from newsloom.analysed import Analysed, Language, Name, Vector
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.garbage import collect_seldom
from newsloom.story import Story

_BATCH = 512
_BATCHES_AHEAD = 3

# MessagePack carries these several times quicker than pickle does.
# What the stages read of a story, which of a long one is only the opening.
_READ = ("text", "title", "source", "lang", "entities")
_Excerpt = tuple[str, str, str, str, tuple[str, ...]]
# An `Analysed` less its story.
_Packed = tuple[Language, list[bytearray], str, tuple[Name, ...], tuple[tuple[str, float], ...]]
_decode_excerpts = msgspec.msgpack.Decoder(list[_Excerpt]).decode
_decode_results = msgspec.msgpack.Decoder(list[_Packed]).decode

_analyser: Analyser


def analyse_ahead(config: Config, stories: Iterable[Story]) -> Iterator[Analysed]:
    """What `Analyser` gives for each story, in order."""
    stories = iter(stories)
    pending: deque[tuple[list[Story], Future[bytes]]] = deque()
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start, (config,))
    try:
        while True:
            while len(pending) < _BATCHES_AHEAD and (batch := list(islice(stories, _BATCH))):
                excerpts = [_excerpt(story, config.text.max_characters) for story in batch]
                pending.append((batch, pool.submit(_analyse, msgspec.msgpack.encode(excerpts))))
            if not pending:
                return
            batch, results = pending.popleft()
            yield from map(_unpack, batch, _decode_results(results.result()))
    finally:
        pool.shutdown(cancel_futures=True)


def _start(config: Config) -> None:
    global _analyser
    # Ctrl-C is for the parent to handle, and a parent that is killed must leave no orphan.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    collect_seldom()
    _analyser = Analyser(config)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _analyse(excerpts: bytes) -> bytes:
    stories = map(_stand_in, _decode_excerpts(excerpts))
    return msgspec.msgpack.encode(list(map(_pack, _analyser.batch(stories))))


def _excerpt(story: Story, characters: int) -> _Excerpt:
    return story.text[:characters], story.title, story.source, story.lang, story.entities


def _stand_in(excerpt: _Excerpt) -> Story:
    """A story that is not checked again. A stage that reads any other field of it fails."""
    story = object.__new__(Story)
    for name, value in zip(_READ, excerpt, strict=True):
        object.__setattr__(story, name, value)
    return story


def _pack(analysed: Analysed) -> _Packed:
    vector = analysed.vector
    arrays = vector.ids, vector.weights, vector.kinds, vector.sentences
    packed = [bytearray(array.tobytes()) for array in arrays]
    return analysed.language, packed, vector.labels, analysed.names, analysed.types


def _unpack(story: Story, packed: _Packed) -> Analysed:
    language, (ids, weights, kinds, sentences), labels, names, types = packed
    vector = Vector(
        np.frombuffer(ids, np.uint32),
        np.frombuffer(weights, np.float32),
        np.frombuffer(kinds, np.uint8),
        np.frombuffer(sentences, np.uint8),
        labels,
    )
    return Analysed(story, language, vector, names, types)
