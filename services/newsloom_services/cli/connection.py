"""The options of every command that talks to a running system."""

import argparse
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from newsloom.client import Client


def add_server_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the server (a token is read from NEWSLOOM_TOKEN)")
    group.add_argument(
        "--server",
        metavar="HOST:N",
        help="the gateway (default: NEWSLOOM_SERVER, else 127.0.0.1:7400)",
    )
    group.add_argument("--tls", action="store_true", help="connect with TLS")
    group.add_argument("--tls-ca", metavar="FILE", help="use TLS, and trust this authority")


def connect(arguments: argparse.Namespace) -> "Client":
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from newsloom.client import Client

    return Client(arguments.server, tls=arguments.tls, tls_ca=arguments.tls_ca)
