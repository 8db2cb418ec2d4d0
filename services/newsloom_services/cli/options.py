"""The options that many commands share: which server, and which model."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from newsloom.client import Client
    from newsloom.config import Config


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


def add_summaries_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--summaries", action="store_true", help="quote sentences of the stories in report.html"
    )


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the model")
    group.add_argument(
        "--preset", metavar="NAME", help="a paper's method: huang2003, zhao2009 or stajner2009"
    )
    group.add_argument("--config", type=Path, metavar="FILE", help="parameters to change, in TOML")


def load_config(arguments: argparse.Namespace) -> "Config":
    from newsloom.config import Config

    return Config.load(arguments.config, preset=arguments.preset)
