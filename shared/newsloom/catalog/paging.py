"""Pages of a ranking. A token names the last item given, so new stories shift no later page."""

import struct
from dataclasses import dataclass
from zlib import crc32

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsloom.catalog.columns import Ids
from newsloom.catalog.filters import InvalidQueryError

DEFAULT_SIZE = 20
MAX_SIZE = 200
_TOKEN = struct.Struct("<dqI")


@dataclass(frozen=True, slots=True)
class Paging:
    size: int = DEFAULT_SIZE
    token: str = ""

    def cut(self, ids: Ids, scores: NDArray[np.float64], request: object) -> tuple[list[int], str]:
        """This page's ids and the next page's token. High scores come first, then low ids."""
        size = min(self.size or DEFAULT_SIZE, MAX_SIZE)
        check = crc32(msgspec.json.encode(request))
        scores = np.nan_to_num(scores, nan=-np.inf)
        if self.token:
            score, last = self._read_token(check)
            later = (scores < score) | ((scores == score) & (ids > last))
            ids, scores = ids[later], scores[later]
        if len(ids) <= size:
            return ids[np.lexsort((ids, -scores))].tolist(), ""
        contenders = np.flatnonzero(scores >= np.partition(scores, -size)[-size])
        best = contenders[np.lexsort((ids[contenders], -scores[contenders]))[:size]]
        token = _TOKEN.pack(scores[best[-1]], ids[best[-1]], check)
        return ids[best].tolist(), token.hex()

    def _read_token(self, expected: int) -> tuple[float, int]:
        try:
            score, last, check = _TOKEN.unpack(bytes.fromhex(self.token))
        except (ValueError, struct.error):
            check = None
        if check != expected:
            raise InvalidQueryError("the page token does not belong to this query")
        return score, last
