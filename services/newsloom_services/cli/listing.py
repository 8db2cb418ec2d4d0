"""Stories, events, topics, entities and sources as plain text for a terminal."""

from collections.abc import Sequence
from datetime import datetime

from newsloom.catalog.card import opening
from newsloom.catalog.reader import Reader
from newsloom.catalog.records import (
    EntityResult,
    EventResult,
    Group,
    SourceResult,
    StoryResult,
    TopicResult,
)
from newsloom.catalog.wording import counted
from newsloom.decisions import Level
from newsloom_services.cli.terminal import printable


def largest_topics(reader: Reader, limit: int = 10) -> str:
    """The totals, then a few lines on each of the largest topics."""
    events, topics = reader.columns.events.sizes, reader.columns.topics.sizes
    totals = (
        f"{counted(int(events.sum()), 'story')} in {counted(int((events > 0).sum()), 'event')}"
        f" and {counted(int((topics > 0).sum()), 'topic')}"
    )
    codes = (-topics).argsort(kind="stable")[:limit]
    largest = reader.topics_by_id(reader.columns.topics.numbering.ids(codes).tolist())
    return f"{totals}\n\n{group_table(Level.TOPIC, largest)}" if largest else totals


def group_table(level: Level, groups: Sequence[Group]) -> str:
    lines = [f"{level.value:>7}  stories     en     zh  sources  headline"]
    for group in groups:
        # A query's figures are those of the stories that pass it.
        figures = group.coverage if isinstance(group, EventResult | TopicResult) else group
        english, chinese = (figures.languages.get(code, 0) for code in ("en", "zh"))
        counts = f"{group.id:>7}  {figures.story_count:>7}  {english:>5}  {chinese:>5}"
        margin = f"{counts}  {figures.source_count:>7}"
        texts = list(group.headlines.values())
        if "en" not in group.headlines and group.terms.get("en"):
            texts.append(f"({', '.join(group.terms['en'])})")
        for text in texts:
            lines.append(f"{margin}  {opening(printable(text), 100)}")
            margin = " " * len(margin)
    return "\n".join(lines)


def story_table(stories: Sequence[StoryResult]) -> str:
    width = min(max((len(story.id) for story in stories), default=2), 24)
    lines = [f"{'id':<{width}}  {'published':<16}  lang   event   topic  headline"]
    lines += [
        f"{printable(story.id):<{width}}  {minute(story.published):<16}"
        f"  {printable(story.lang):<4}  {story.event:>6}  {story.topic:>6}  {headline(story)}"
        for story in stories
    ]
    return "\n".join(lines)


def entity_table(entities: Sequence[EntityResult]) -> str:
    lines = ["stories  kind          name"]
    for entity in entities:
        others = ", ".join(form for form in entity.forms if form != entity.name)
        name = f"{entity.name} ({others})" if others else entity.name
        lines.append(f"{entity.story_count:>7}  {entity.kind:<12}  {opening(printable(name), 100)}")
    return "\n".join(lines)


def source_table(sources: Sequence[SourceResult]) -> str:
    lines = ["stories     en     zh  name"]
    for source in sources:
        english, chinese = (source.languages.get(code, 0) for code in ("en", "zh"))
        name = opening(printable(source.name), 100)
        lines.append(f"{source.story_count:>7}  {english:>5}  {chinese:>5}  {name}")
    return "\n".join(lines)


def headline(story: StoryResult) -> str:
    return opening(printable(story.title.strip() or story.excerpt), 100)


def minute(time: datetime | None) -> str:
    return time.isoformat(" ", "minutes")[:16] if time else "-"
