"""The stateless stages in a second process, ahead of the stateful ones in this."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.analysed import Analysed, Analysis
from newsloom.analyser import Analyser
from newsloom.arrays.startup import collect_seldom, do_without_blas
from newsloom.config import Config
from newsloom.story import Excerpt, Story

# Batches of 128 take a tenth more time, as each step has to fetch its tables from memory anew.
_BATCH = 1024
_BATCHES_AHEAD = 3


def _array_to_bytes(array: NDArray[Any]) -> tuple[str, bytes]:
    return array.dtype.char, array.tobytes()


def _array_from_bytes(_: type, packed: tuple[str, bytes]) -> NDArray[Any]:
    # A writable copy: numba would compile each loop a second time for read-only arrays.
    return np.frombuffer(bytearray(packed[1]), packed[0])


# MessagePack carries these several times quicker than pickle does.
_encode = msgspec.msgpack.Encoder(enc_hook=_array_to_bytes).encode
_decode_excerpts = msgspec.msgpack.Decoder(list[Excerpt]).decode
_decode_analyses = msgspec.msgpack.Decoder(list[Analysis], dec_hook=_array_from_bytes).decode

_analyser: Analyser


def analyse_ahead(config: Config, stories: Iterable[Story]) -> Iterator[Analysed]:
    """What `Analyser` gives for each story, in order."""
    stories = iter(stories)
    pending: deque[tuple[list[Story], Future[bytes]]] = deque()
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start, (config,))
    try:
        while True:
            while len(pending) < _BATCHES_AHEAD and (batch := list(islice(stories, _BATCH))):
                excerpts = [Excerpt.of(story, config.text.max_characters) for story in batch]
                pending.append((batch, pool.submit(_analyse, _encode(excerpts))))
            if not pending:
                return
            batch, results = pending.popleft()
            yield from map(Analysis.of, _decode_analyses(results.result()), batch)
    finally:
        pool.shutdown(cancel_futures=True)


def _start(config: Config) -> None:
    global _analyser
    # Ctrl-C is for the parent to handle, and a parent that is killed must leave no orphan.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    collect_seldom()
    do_without_blas()
    _analyser = Analyser(config)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _analyse(excerpts: bytes) -> bytes:
    return _encode(_analyser.batch(_decode_excerpts(excerpts)))
