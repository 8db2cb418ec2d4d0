"""`newsloom train-types`: a topic-type model from a user's labelled stories."""

import argparse
import json
from pathlib import Path

from newsloom.errors import InvalidFileError
from newsloom.topic_types import TOPIC_TYPES
from newsloom.topic_types.labels import NO_TYPE, labelled_types
from newsloom_services.cli.inputs import Inputs, add_input_arguments
from newsloom_services.cli.terminal import progress, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="stories with a `type` or `category` field"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="such as types.npz")
    parser.add_argument("--config", metavar="FILE", help="the one that the model will be used with")
    parser.add_argument(
        "--map",
        type=_mapping,
        action="append",
        default=[],
        metavar="LABEL=TYPE",
        help=f"the type of one of your own labels: {', '.join(TOPIC_TYPES)} or {NO_TYPE}",
    )
    parser.add_argument(
        "--features", type=_count, default=2000, metavar="N", help="terms a type (default: 2000)"
    )
    add_input_arguments(parser)


def main(arguments: argparse.Namespace) -> int:
    from newsloom.analyser import Analyser
    from newsloom.config import Config
    from newsloom.topic_types.training import Example, f1_table, in_share, train

    if arguments.out.resolve() in [Path(name).resolve() for name in arguments.files]:
        raise InvalidFileError(f"{arguments.out}: --out would overwrite this input")
    config = Config.load(arguments.config).changed({"topic_types": {"enabled": False}})
    analyser, inputs = Analyser(config), Inputs(arguments.files, arguments)
    examples, unlabelled = [], 0
    for story in progress(inputs, inputs.found):
        if (types := labelled_types(story, dict(arguments.map))) is None:
            unlabelled += 1
        else:
            examples.append(Example(analyser(story), types))
    if not examples:
        raise InvalidFileError("no story has a `type` or `category` field")
    if unlabelled:
        warn(f"{unlabelled:,} stories have no label and were left out")

    try:
        train(examples, arguments.features).save(arguments.out)
    except OSError as error:
        raise InvalidFileError(f"{arguments.out}: {error.strerror}") from error
    fitting: list[Example] = []
    held_out: list[Example] = []
    for example in examples:
        (held_out if in_share(example.analysed.story.id, "test") else fitting).append(example)
    if len(held_out) >= 10 and len({example.types for example in fitting}) > 1:
        print("F1 on a fifth of the stories, after training on the rest:\n")
        print(f1_table(train(fitting, arguments.features), held_out), end="\n\n")
    path = json.dumps(str(arguments.out), ensure_ascii=False)
    print(f"Trained on {len(examples):,} stories. To use the model, put in your config:")
    print(f"\n[topic_types]\nmodel = {path}")
    return int(inputs.refused > 0)


def _mapping(text: str) -> tuple[str, str]:
    label, _, name = text.rpartition("=")
    if not label or name not in (*TOPIC_TYPES, NO_TYPE):
        raise argparse.ArgumentTypeError(f"give LABEL=TYPE, of {', '.join(TOPIC_TYPES)}, {NO_TYPE}")
    return label, name


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("give a positive whole number")
    return int(text)
