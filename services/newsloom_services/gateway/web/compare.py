"""The view that compares two stories."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from newsloom.catalog.pages.evidence import differences, shared_words
from newsloom.catalog.records import StoryResult
from newsloom.decisions import Level
from newsloom.errors import InvalidStoryError, NewsloomError
from newsloom.link import Link
from newsloom.story import Story
from newsloom_services.gateway.web.site import Site, field, link, read_form, redirect

_LONGEST_HEADLINE = 200
_COMPONENTS = {
    "person": "people",
    "place": "places",
    "organisation": "organisations",
    "content": "words",
    "number": "numbers",
    "native": "words",
    "native_name": "names in Chinese",
    "pair": "phrases",
}


@dataclass
class Side:
    name: str
    pasted: str = ""
    stored: StoryResult | None = None
    title: str = ""
    text: str = ""

    def story(self) -> str | Story:
        if self.stored:
            self.title, self.text = self.stored.title, self.stored.text
            return self.stored.id
        first, _, rest = self.pasted.partition("\n")
        has_headline = rest and len(first) <= _LONGEST_HEADLINE
        self.title, self.text = (first, rest.strip()) if has_headline else ("", self.pasted)
        if not self.pasted:
            which = "first" if self.name == "a" else "second"
            raise InvalidStoryError(f"Pick or paste the {which} story.")
        return Story(title=self.title, text=self.text)


async def compare(site: Site, request: web.Request) -> web.Response:
    posted = request.method == "POST"
    form = await read_form(request) if posted else {}
    sides = [Side(name, field(form, f"{name}_text").replace("\r", "").strip()) for name in "ab"]
    ids = {name: field(form, name) if posted else request.query.get(name, "") for name in "ab"}
    if posted and all(ids.values()) and not any(side.pasted for side in sides):
        # So that the comparison has an address.
        return redirect(link("/compare", **ids))
    values: dict[str, Any] = {"links": {}, "words": [], "problem": ""}
    try:
        for side in sides:
            if ids[side.name] and not side.pasted:
                side.stored = await _stored(site, ids[side.name])
        if posted or all(ids.values()):
            a, b = (side.story() for side in sides)
            links = await asyncio.gather(*(site.link(a, b, level) for level in Level))
            values |= _explained(links[0]) | {"links": dict(zip(Level, links, strict=True))}
    except NewsloomError as error:
        # Shown above the form, which keeps what was pasted.
        status, values["problem"] = site.explain(error)
        return site.page(request, "compare.html", status, sides=sides, **values)
    return site.page(request, "compare.html", sides=sides, **values)


async def _stored(site: Site, story_id: str) -> StoryResult:
    return await site.read(lambda queries: queries.story(story_id))


def _explained(decision: Link) -> dict[str, Any]:
    words = shared_words(decision)
    parts: Counter[str] = Counter()
    if (evidence := decision.evidence) and evidence.similarity > 0:
        for name, part in evidence.components.items():
            parts[_COMPONENTS.get(name, name)] += round(1000 * part / evidence.similarity)
    numbered = list(enumerate(words))[::-1]
    return {
        "words": words,
        "differences": differences(decision),
        "labels": {
            "a": {word.a: index for index, word in numbered},
            "b": {word.b: index for index, word in numbered},
        },
        "components": [(name, part / 1000) for name, part in parts.most_common() if part >= 10],
    }
