"""What the operators' commands that work on the bus itself share."""

import argparse
import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from newsloom_services.runtime.settings import BUS_SETTINGS, InvalidSettingError, Settings

if TYPE_CHECKING:
    from newsloom_services.runtime.bus import Bus

Result = TypeVar("Result")


def add_bus_arguments(parser: argparse.ArgumentParser, *others: str) -> None:
    Settings.add_arguments(parser, (*BUS_SETTINGS, "data", *others))


def on_bus(
    settings: Settings, job: Callable[["Bus"], Awaitable[Result]], *, existing: bool = True
) -> Result:
    """Run a job on --nats, else on the data in --data, whether or not `up` is running."""
    import nats.errors

    from newsloom_services.runtime.bus import Bus, explain_outage
    from newsloom_services.runtime.local_stack import reach_bus

    if existing and not (settings.nats or (settings.data / "nats").is_dir()):
        raise InvalidSettingError(f"{settings.data} holds no data: give --data or --nats")
    # A server that is only just starting refuses the first tries.
    logging.disable(logging.WARNING)

    async def run(bus: Bus) -> Result:
        await bus.connect(patience=15)
        try:
            return await job(bus)
        except nats.errors.Error as error:
            raise explain_outage(error) from None
        finally:
            await bus.close()

    with reach_bus(settings) as reachable:
        return asyncio.run(run(Bus(reachable)))
