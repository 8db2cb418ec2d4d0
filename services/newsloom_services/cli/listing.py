"""The catalog as plain text for a terminal."""

from collections.abc import Sequence

from newsloom.catalog.card import opening
from newsloom.catalog.catalog import Catalog
from newsloom.catalog.reader import Reader
from newsloom.catalog.records import Group
from newsloom.catalog.wording import counted
from newsloom.decisions import Level
from newsloom_services.cli.terminal import printable


def largest_topics(catalog: Catalog, limit: int = 10) -> str:
    """The totals, then a few lines on each of the largest topics."""
    reader = Reader(catalog.connection)
    events, topics = reader.columns.sizes(Level.EVENT), reader.columns.sizes(Level.TOPIC)
    totals = (
        f"{counted(int(events.sum()), 'story')} in {counted(int((events > 0).sum()), 'event')}"
        f" and {counted(int((topics > 0).sum()), 'topic')}"
    )
    largest = reader.topics_by_id((-topics).argsort(kind="stable")[:limit].tolist())
    return f"{totals}\n\n{group_table(Level.TOPIC, largest)}" if largest else totals


def group_table(level: Level, groups: Sequence[Group]) -> str:
    lines = [f"{level.value:>7}  stories     en     zh  sources  headline"]
    for group in groups:
        english, chinese = (group.languages.get(code, 0) for code in ("en", "zh"))
        counts = f"{group.id:>7}  {group.story_count:>7}  {english:>5}  {chinese:>5}"
        margin = f"{counts}  {group.source_count:>7}"
        for headline in group.headlines.values():
            lines.append(f"{margin}  {opening(printable(headline), 100)}")
            margin = " " * len(margin)
    return "\n".join(lines)
