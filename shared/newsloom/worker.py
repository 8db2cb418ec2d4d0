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

# An `Analysed` less its story. MessagePack carries it several times quicker than pickle does.
_Packed = tuple[Language, list[bytearray], str, tuple[Name, ...], tuple[tuple[str, float], ...]]
_decode = msgspec.msgpack.Decoder(list[_Packed]).decode

_analyser: Analyser


def analyse_ahead(config: Config, stories: Iterable[Story]) -> Iterator[Analysed]:
    """What `Analyser` gives for each story, in order."""
    stories = iter(stories)
    pending: deque[tuple[list[Story], Future[bytes]]] = deque()
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start, (config,))
    try:
        while True:
            while len(pending) < _BATCHES_AHEAD and (batch := list(islice(stories, _BATCH))):
                pending.append((batch, pool.submit(_analyse, batch)))
            if not pending:
                return
            batch, results = pending.popleft()
            yield from map(_unpack, batch, _decode(results.result()))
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


def _analyse(stories: list[Story]) -> bytes:
    return msgspec.msgpack.encode(list(map(_pack, _analyser.batch(stories))))


def _pack(analysed: Analysed) -> _Packed:
    vector = analysed.vector
    arrays = vector.ids, vector.weights, vector.kinds, vector.sentences
    packed = [bytearray(array.data) for array in arrays]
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
