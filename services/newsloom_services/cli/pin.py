"""`newsloom pin`: change the configuration that a collection's services must have."""

import argparse
from typing import TYPE_CHECKING

from newsloom_services.cli.on_bus import add_bus_arguments, on_bus
from newsloom_services.runtime.settings import Settings

if TYPE_CHECKING:
    from newsloom_services.runtime.bus import Bus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_bus_arguments(parser, "config", "preset")


def main(arguments: argparse.Namespace) -> int:
    from newsloom_services.runtime.collection import open_collection

    settings = Settings.read(arguments)
    fingerprint = settings.model().fingerprint()

    async def pin(bus: "Bus") -> None:
        await (await open_collection(bus, create=False)).pin(fingerprint)

    on_bus(settings, pin)
    print(f"Pinned {fingerprint}. Services with another configuration stop; start them with this.")
    return 0
