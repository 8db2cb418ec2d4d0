"""Commands that build knowledge bases and models from a user's own data."""

import argparse
import json
from pathlib import Path

from newsloom.analysed import TOPIC_TYPES
from newsloom.entities.importing import read_facts
from newsloom.entities.store import write
from newsloom.errors import InvalidFileError, NewsloomError
from newsloom.formats.options import ReadOptions
from newsloom.topic_types.labels import NO_TYPE, labelled_types
from newsloom_services.cli.inputs import Inputs, add_input_arguments, encoding_name
from newsloom_services.cli.options import add_model_arguments, load_config
from newsloom_services.cli.terminal import printable, progress, warn

# A file of the wrong kind has a fault on every line.
_MAX_WARNINGS = 20


def import_entities_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="JSON Lines or N-Triples, plain or compressed with gzip, bzip2 or xz",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="such as names.kb")


def import_entities_command(arguments: argparse.Namespace) -> int:
    for path in arguments.files:
        if not path.exists():
            raise InvalidFileError(f"{path}: no such file")
        if arguments.out.exists() and path.samefile(arguments.out):
            raise InvalidFileError(f"{path}: --out would overwrite this input")
    refused = 0

    def refuse(error: NewsloomError) -> None:
        nonlocal refused
        refused += 1
        if refused <= _MAX_WARNINGS:
            warn(printable(error))

    facts = progress(read_facts(arguments.files, refuse), lambda: 0, "facts")
    entities, forms = write(arguments.out, facts)
    path = json.dumps(str(arguments.out), ensure_ascii=False)
    print(f"Imported {entities:,} entities with {forms:,} names. To use them, put in your config:")
    print(f"\n[entities]\nknowledge_bases = [{path}]")
    if refused:
        warn(f"{refused:,} faulty lines were left out")
    return int(refused > 0)


def train_gloss_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="sentences or documents with their translations: columns zh and en, or plain TSV",
    )
    parser.add_argument(
        "--lexicon", type=Path, metavar="FILE", help="words in the same form, or in CC-CEDICT's"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="such as gloss.npz")
    parser.add_argument(
        "--encoding", type=encoding_name, metavar="NAME", help="such as big5 (default: detected)"
    )
    add_model_arguments(parser)


def train_gloss_command(arguments: argparse.Namespace) -> int:
    from newsloom.gloss.files import read_lexicon, read_parallel
    from newsloom.gloss.learning import learn_glosses

    inputs = filter(None, [*arguments.files, arguments.lexicon, arguments.config])
    if arguments.out.resolve() in [path.resolve() for path in inputs]:
        raise InvalidFileError(f"{arguments.out}: --out would overwrite this input")
    options = ReadOptions(encoding=arguments.encoding)
    lexicon = read_lexicon(arguments.lexicon, options) if arguments.lexicon else None
    documents = [pair for path in arguments.files for pair in read_parallel(path, options)]
    table = learn_glosses(documents, lexicon, load_config(arguments))
    table.save(arguments.out)
    path = json.dumps(str(arguments.out), ensure_ascii=False)
    print(f"Weighted {len(table.senses):,} senses of {len(table.counts):,} words.")
    print(f"To use them, put in your config:\n\n[gloss]\ntable = {path}")
    return 0


def train_types_arguments(parser: argparse.ArgumentParser) -> None:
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


def train_types_command(arguments: argparse.Namespace) -> int:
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
