"""`newsloom train-gloss`: gloss weights from a user's own lexicon and parallel corpus."""

import argparse
import json
from pathlib import Path

from newsloom.errors import InvalidFileError
from newsloom.formats.options import ReadOptions
from newsloom_services.cli.inputs import encoding_name
from newsloom_services.cli.model import add_model_arguments, load_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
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


def main(arguments: argparse.Namespace) -> int:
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
