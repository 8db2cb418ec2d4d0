"""How fast the whole job runs beside the peer, and where its time goes."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from benchmarks.cache import cached
from benchmarks.report import Figure, print_figures, print_table
from benchmarks.speed.usage import measure, run, warm_start
from benchmarks.workload import STORIES, scaled, workload_file
from newsloom import sample
from newsloom.analysed import Analysis
from newsloom.analyser import Analyser
from newsloom.catalog.catalog import Catalog
from newsloom.catalog.files import write_files
from newsloom.catalog.reader import Reader
from newsloom.decisions import Update
from newsloom.formats.reading import read_stories
from newsloom.pipeline import Pipeline

_BATCH = 256
# The sides take turns, and the round with the middle ratio is shown.
_ROUNDS = 3


def beside_peer(corpora: Path, scale: float) -> None:
    peer_command = (sys.executable, "-m", "benchmarks.peers.tfidf")
    # Each side starts warm: jieba, too, keeps a cache on disk.
    measure(*peer_command, sample.STORIES)
    warm_start()
    for kind, path, count in _inputs(corpora, scale):
        rounds = [
            (measure(*peer_command, path), measure(*peer_command, path, "rjieba"), run(path))
            for _ in range(_ROUNDS)
        ]
        peer, limit, ours = sorted(rounds, key=lambda one: one[0].cpu / one[2].cpu)[_ROUNDS // 2]
        print_figures(
            f"`newsloom run` beside TfidfVectorizer: {count:,} {kind}, start-up included",
            [
                Figure("With jieba, vectorising only", count / peer.cpu, "stories a CPU second"),
                Figure("With rjieba", count / limit.cpu, "stories a CPU second"),
                Figure("`run`, all processes", count / ours.cpu, "stories a CPU second"),
                Figure("`run` against jieba, by CPU", peer.cpu / ours.cpu, "times", at_least=2),
                Figure("`run` against rjieba, by CPU", limit.cpu / ours.cpu, "times"),
                Figure("`run`, by the clock", count / ours.wall, "stories a second"),
                Figure("`run` against jieba, by the clock", peer.wall / ours.wall, "times"),
                Figure("Peak memory with jieba", peer.memory / 1e6, "MB"),
                Figure("`run`'s peak memory", ours.memory / 1e6, "MB"),
            ],
        )


def stages(corpora: Path, scale: float) -> None:
    _stage_seconds(sample.STORIES)
    costs: dict[str, list[float]] = defaultdict(list)
    inputs = list(_inputs(corpora, scale))
    for _, path, count in inputs:
        seconds = _stage_seconds(path)
        for stage, spent in (seconds | {"all": sum(seconds.values())}).items():
            costs[stage].append(1000 * spent / count)
    print_table(
        "Each stage's CPU time in one warm process, ms a story",
        ["Stage", *(f"{count:,} {kind}" for kind, _, count in inputs)],
        ([stage, *row] for stage, row in costs.items()),
    )


def _inputs(corpora: Path, scale: float) -> Iterator[tuple[str, Path, int]]:
    count = scaled(STORIES, scale)
    yield "articles", workload_file(corpora, count), count
    dense = corpora / "dense" / "dev" / "stories.jsonl"
    lines = dense.read_bytes().splitlines(keepends=True)
    count = min(scaled(len(lines), scale), len(lines))
    first = b"".join(lines[:count])
    yield (
        "feed items",
        cached(f"dense-{count}.jsonl", [dense], lambda path: path.write_bytes(first)),
        count,
    )


def _stage_seconds(path: Path) -> dict[str, float]:
    seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        start = process_time()
        yield
        seconds[name] += process_time() - start

    pipeline, catalog, stories = (
        Pipeline(keep_text=False, keep_labels=False),
        Catalog(),
        read_stories(path),
    )
    analyser, events, topics = Analyser(pipeline.config), pipeline.events, pipeline.topics
    while True:
        with stage("reading"):
            batch = list(islice(stories, _BATCH))
        if not batch:
            break
        with stage("segmentation"):
            segmented = [analyser.segment(story) for story in batch]
        with stage("translation"):
            translated = [analyser.translate(story, in_words=False) for story in segmented]
        with stage("vectorization"):
            analysed = list(map(Analysis.of, analyser.vectorize.batch(translated), batch))
        updates = []
        for story in analysed:
            with stage("clustering"):
                decision = events.decide(story)
                events.apply(decision)
            with stage("topics"):
                result = topics.decide(decision)
                topics.apply(decision, result)
            updates.append(Update(decision, result))
        with stage("catalog"):
            catalog.extend(updates)
    with TemporaryDirectory() as folder, stage("writing the files"):
        write_files(Reader(catalog.connection), Path(folder), csv=False)
    return seconds
