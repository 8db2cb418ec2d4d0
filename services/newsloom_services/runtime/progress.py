"""How far a process has read, for the calls that must wait for a position."""

import asyncio


class Progress:
    def __init__(self) -> None:
        # The last message of the decision logs that was read, and the last whole submission.
        self.sequence = 0
        self.position = 0
        self._moved = asyncio.Event()

    def advance(self, sequence: int, position: int) -> None:
        self.sequence, self.position = sequence, position
        self._moved.set()
        self._moved.clear()

    async def reach(self, position: int) -> None:
        while self.position < position:
            await self._moved.wait()

    async def pass_sequence(self, sequence: int) -> None:
        """Wait for a message after the given one."""
        while self.sequence <= sequence:
            await self._moved.wait()
