"""How fast the whole job runs beside the peer, and where its time goes."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from benchmarks.report import Figure, print_figures, print_table
from benchmarks.speed.usage import measure, run, warm_start
from benchmarks.workload import STORIES, scaled, workload_file
from newsloom import sample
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
    count = scaled(STORIES, scale)
    stories = workload_file(corpora, count)
    peer_command = (sys.executable, "-m", "benchmarks.peers.tfidf")
    # Each side starts warm: jieba, too, keeps a cache on disk.
    measure(*peer_command, sample.STORIES)
    warm_start()
    rounds = [(measure(*peer_command, stories), run(stories)) for _ in range(_ROUNDS)]
    peer, ours = sorted(rounds, key=lambda both: both[0].cpu / both[1].cpu)[_ROUNDS // 2]
    print_figures(
        f"`newsloom run` beside jieba and TfidfVectorizer: {count:,} stories, start-up included",
        [
            Figure("Peer, vectorising only", count / peer.cpu, "stories a CPU second"),
            Figure("`run`, all processes", count / ours.cpu, "stories a CPU second"),
            Figure("`run` against the peer, by CPU time", peer.cpu / ours.cpu, "times", at_least=2),
            Figure("Peer, by the clock", count / peer.wall, "stories a second"),
            Figure("`run`, by the clock", count / ours.wall, "stories a second"),
            Figure("`run` against the peer, by the clock", peer.wall / ours.wall, "times"),
            Figure("Cores that `run` keeps busy", ours.cpu / ours.wall),
            Figure("Peer's peak memory", peer.memory / 1e6, "MB"),
            Figure("`run`'s peak memory", ours.memory / 1e6, "MB"),
        ],
    )


def stages(corpora: Path, scale: float) -> None:
    count = scaled(STORIES, scale)
    _stage_seconds(sample.STORIES)
    seconds = _stage_seconds(workload_file(corpora, count))
    total = seconds["all"] = sum(seconds.values())
    print_table(
        f"Each stage's CPU time: {count:,} stories, in one warm process",
        ["Stage", "ms a story", "Share"],
        ([stage, 1000 * spent / count, f"{spent / total:.0%}"] for stage, spent in seconds.items()),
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
            analysed = [
                analyser.vectorize(one).of(story)
                for one, story in zip(translated, batch, strict=True)
            ]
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
