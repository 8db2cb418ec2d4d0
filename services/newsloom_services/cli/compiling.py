"""A word for the user whose first command spends its first minute compiling."""

import sys

from numba.core import event

from newsloom_services.cli.terminal import warn


def announce_compiling() -> None:
    """On a terminal, say so once if code has to be compiled."""
    if sys.stderr.isatty():
        event.register("numba:compile", _Announcer())


class _Announcer(event.Listener):
    announced = False

    def on_start(self, event: object) -> None:
        if not self.announced:
            self.announced = True
            warn("compiling, which takes about a minute and is needed only once")

    def on_end(self, event: object) -> None:
        pass
