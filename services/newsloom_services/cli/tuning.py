"""`newsloom tune`: thresholds and language factors for a user's labelled data, as a config file."""

import argparse
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import tomli_w

from newsloom.analysed import Analysed, Language
from newsloom.decisions import Level
from newsloom.errors import NewsloomError
from newsloom.evaluation.cost import CostModel, errors
from newsloom.evaluation.files import Groups, read_key
from newsloom.evaluation.links import Trial, Weighting, trial_weights
from newsloom_services.cli.evaluation import add_cost_arguments, cost_model, read_labels, weighted
from newsloom_services.cli.inputs import FILES_HELP, Inputs, add_input_arguments
from newsloom_services.cli.options import add_model_arguments, load_config
from newsloom_services.cli.terminal import printable, progress

if TYPE_CHECKING:
    from newsloom.config import Config


def tune_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--stories", nargs="+", action="extend", required=True, metavar="FILE", help=FILES_HELP
    )
    parser.add_argument("--pairs", type=Path, metavar="FILE", help="a, b and linked, or a NIST key")
    parser.add_argument(
        "--level",
        type=Level,
        choices=Level,
        help="of the pairs (default: event) and of the labels (default: each that they have)",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the TOML to write")
    add_cost_arguments(parser)
    add_model_arguments(parser)
    add_input_arguments(parser)


def tune_command(arguments: argparse.Namespace) -> int:
    if not (arguments.pairs or arguments.labels):
        raise NewsloomError("give --pairs to tune links, --labels to tune clusters, or both")
    if arguments.out.is_dir() or not arguments.out.parent.is_dir():
        raise NewsloomError(f"{arguments.out}: --out must name a file in a folder that exists")
    inputs, model = Inputs(arguments.stories, arguments), cost_model(arguments)
    config = load_config(arguments)
    labels = read_labels(arguments.labels, inputs.options) if arguments.labels else None
    key = read_key(arguments.pairs, inputs.options) if arguments.pairs else []
    if isinstance(key, Groups):
        raise NewsloomError(f"{arguments.pairs}: it holds stories' labels; give it as --labels")

    from newsloom.analyser import Analyser
    from newsloom.evaluation.tuning import fit_clusters

    stories = list(progress(map(Analyser(config), inputs), inputs.found))
    ids = [item.story.id for item in stories]
    _require(ids, [story for trial in key for story in (trial.a, trial.b)], arguments.pairs)
    # Clusters come first, since links are judged in their light.
    if labels:
        for level in labels.scored(arguments.level):
            judged = labels.labels(level, ids)
            _require(ids, list(judged), arguments.labels)
            config, before, after = fit_clusters(config, level, stories, judged, _watched)
            print(f"{level}s: B-cubed F1 on these stories was {before:.4f}, and is {after:.4f}")
    if key:
        topics = labels if arguments.weight == Weighting.TOPIC else None
        key, weighting = weighted(key, topics, arguments.level, arguments.weight)
        config = _fit_links(config, arguments.level or Level.EVENT, stories, key, weighting, model)

    _write(config, arguments)
    print(f"wrote {printable(arguments.out)}; use it with --config")
    return 1 if inputs.refused else 0


def _watched(stories: Sequence[Analysed]) -> Iterator[Analysed]:
    return progress(stories, lambda: len(stories))


def _require(known: list[str], named: list[str], path: Path) -> None:
    if unknown := sorted({*named} - {*known}):
        raise NewsloomError(f"{path}: no story has the id {unknown[0][:100]!r}")


def _fit_links(
    config: "Config",
    level: Level,
    stories: Sequence[Analysed],
    key: list[Trial],
    weighting: Weighting,
    model: CostModel,
) -> "Config":
    from newsloom.evaluation.tuning import Trials, fit_links, rescored
    from newsloom.pipeline import Pipeline

    pipeline = Pipeline(config)
    for item in _watched(stories):
        pipeline.process(item)
    links = pipeline.linker.link([(trial.a, trial.b) for trial in key], level)
    english = {item.story.id: item.language != Language.CHINESE for item in stories}
    trials = Trials(
        np.array([trial.linked for trial in key]),
        np.array([link.score for link in links]),
        np.array([english[trial.a] + english[trial.b] for trial in key]),
        trial_weights(key, weighting),
    )
    tuned = fit_links(config, level, trials, model)
    before, after = (
        errors(trials.linked, scores >= used.links.threshold(level), trials.weights, model).cost
        for used in (config, tuned)
        for scores in [rescored(trials, config.links.factors(level), used.links.factors(level))]
    )
    print(f"{level} links: the cost on these pairs was {before:.4f}, and is {after:.4f}")
    return tuned


def _write(config: "Config", arguments: argparse.Namespace) -> None:
    """Everything that differs from the preset, so the file takes the place of --config."""
    given = tomllib.loads(arguments.config.read_text("utf-8-sig")) if arguments.config else {}
    preset = arguments.preset or given.get("preset", "default")
    changes = _differences(config.load(preset=preset).to_dict(), config.to_dict())
    arguments.out.write_text(tomli_w.dumps({"preset": preset} | changes), "utf-8")


def _differences(base: dict[str, Any], changed: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _differences(base[key], value) if isinstance(base.get(key), dict) else value
        for key, value in changed.items()
        if value != base.get(key)
    }
