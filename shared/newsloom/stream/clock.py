"""The stream's own sense of now."""

from collections import deque
from statistics import median_low

from newsloom.stream.state import State, pack_values, unpack_values

_RECENT_DATES = 31


class Clock:
    """The median of the latest dates, which one wrong date cannot move."""

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=_RECENT_DATES)

    @property
    def now(self) -> float | None:
        return median_low(self._times) if self._times else None

    def observe(self, time: float) -> None:
        self._times.append(time)

    def state(self) -> State:
        return {"times": pack_values(list(self._times))}

    def restore(self, state: State) -> None:
        self._times.extend(unpack_values(state["times"]))
