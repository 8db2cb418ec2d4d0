"""An operator's commands, which work on the bus itself."""

import argparse
import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from newsloom_services.cli.options import add_server_arguments, connect
from newsloom_services.cli.terminal import printable
from newsloom_services.settings import BUS_SETTINGS, InvalidSettingError, Settings

if TYPE_CHECKING:
    from newsloom_services.bus.connection import Bus

Result = TypeVar("Result")


def add_bus_arguments(parser: argparse.ArgumentParser, *others: str) -> None:
    Settings.add_arguments(parser, (*BUS_SETTINGS, "data", *others))


def on_bus(
    settings: Settings, job: Callable[["Bus"], Awaitable[Result]], *, existing: bool = True
) -> Result:
    """Run a job on --nats, else on the data in --data, whether or not `up` is running."""
    import nats.errors

    from newsloom_services.bus.connection import Bus, explain_outage
    from newsloom_services.launcher.local_stack import reach_bus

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


def backup_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="where to write the backup")
    add_bus_arguments(parser)


def backup_command(arguments: argparse.Namespace) -> int:
    from newsloom_services.bus.backups import back_up

    position = on_bus(Settings.read(arguments), lambda bus: back_up(bus, arguments.file))
    print(f"Wrote {arguments.file}, with every submission up to position {position:,}.")
    return 0


def restore_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a file that `backup` wrote")
    add_bus_arguments(parser, "stream_replicas", "queue_mib")


def restore_command(arguments: argparse.Namespace) -> int:
    from newsloom_services.bus.backups import check_backup, restore

    check_backup(arguments.file)
    settings = Settings.read(arguments)
    position = on_bus(settings, lambda bus: restore(bus, arguments.file), existing=False)
    print(f"Restored every submission up to position {position:,}. The services may start.")
    return 0


def pin_arguments(parser: argparse.ArgumentParser) -> None:
    add_bus_arguments(parser, "config", "preset")


def pin_command(arguments: argparse.Namespace) -> int:
    from newsloom_services.bus.collection import open_collection

    settings = Settings.read(arguments)
    fingerprint = settings.model().fingerprint()

    async def pin(bus: "Bus") -> None:
        await (await open_collection(bus, create=False)).pin(fingerprint)

    on_bus(settings, pin)
    print(f"Pinned {fingerprint}. Services with another configuration stop; start them with this.")
    return 0


_FIELDS = ("number", "position", "index", "id", "stage", "cause", "message", "resubmittable")


def rejections_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    parser.add_argument(
        "--resubmit",
        type=_number,
        nargs="*",
        metavar="NUMBER",
        help="submit these again, or with no number every story that a stage crashed on",
    )
    add_server_arguments(parser)


def _number(text: str) -> int:
    if not 0 < int(text) < 1 << 63:
        raise argparse.ArgumentTypeError("give a number from the list")
    return int(text)


def rejections_command(arguments: argparse.Namespace) -> int:
    with connect(arguments) as client:
        if arguments.resubmit is not None:
            print(f"Resubmitted {len(client.resubmit(arguments.resubmit).ids):,}.")
            return 0
        for one in client.rejections():
            time = one.reject_time.ToJsonString()
            if arguments.json:
                print(
                    json.dumps({field: getattr(one, field) for field in _FIELDS} | {"time": time})
                )
            else:
                row = (
                    one.number,
                    f"{time[:19]}Z",
                    one.id or "-",
                    one.stage,
                    one.cause,
                    one.message,
                )
                print("  ".join(map(printable, row)))
    return 0
