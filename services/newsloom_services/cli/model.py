"""The options that choose the model, for commands that run it in their own process."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from newsloom.config import Config


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the model")
    group.add_argument(
        "--preset", metavar="NAME", help="a paper's method: huang2003, zhao2009 or stajner2009"
    )
    group.add_argument("--config", type=Path, metavar="FILE", help="parameters to change, in TOML")


def load_config(arguments: argparse.Namespace) -> "Config":
    from newsloom.config import Config

    return Config.load(arguments.config, preset=arguments.preset)
