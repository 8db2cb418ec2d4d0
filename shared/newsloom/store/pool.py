"""Which rows of a table are in use."""

from newsloom.store.snapshot import State, pack_values, unpack_values


class Pool:
    """Hands out rows, and takes them back. Those before `first` are never handed out."""

    def __init__(self, first: int) -> None:
        self._first = self.used = first
        self._free: list[int] = []

    def __len__(self) -> int:
        return self.used - self._first - len(self._free)

    def take(self) -> int:
        if self._free:
            return self._free.pop()
        self.used += 1
        return self.used - 1

    def give_back(self, row: int) -> None:
        self._free.append(row)

    def state(self) -> State:
        return {"values": pack_values([self.used, self._free])}

    def restore(self, state: State) -> None:
        self.used, self._free = unpack_values(state["values"])
