"""Retrain every shipped weight: `python -m training CORPORA [STEP...]`."""

import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

# Each step uses what the ones before it wrote.
STEPS = (
    "characters",
    "knowledge_base",
    "sounds",
    "lexicon",
    "names",
    "readings",
    "gloss",
    "headline_words",
    "prior",
    "topic_types",
    "term_vectors",
    "combiners",
    "presets",
)


def main() -> None:
    parser = ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("corpora", type=Path, metavar="CORPORA")
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"of: {' '.join(STEPS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.steps) - set(STEPS):
        parser.error(f"there is no step {min(unknown)}")
    if not arguments.corpora.is_dir():
        parser.error(f"there is no folder {arguments.corpora}")
    for step in STEPS:
        if step in (arguments.steps or STEPS):
            print(f"Training {step}", flush=True)
            # A process each, since tables are loaded once and the last step has replaced some.
            command = [sys.executable, "-m", f"training.{step}", arguments.corpora]
            if status := subprocess.run(command).returncode:
                sys.exit(status)


if __name__ == "__main__":
    main()
