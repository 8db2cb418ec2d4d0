"""The forms that change something. Each ends on the page that shows the result."""

from aiohttp import web

from newsloom.catalog.filters import MAX_ID, parse_level, parse_number, tracking
from newsloom.decisions import Edit, Level, Merge, Move
from newsloom.errors import NotFoundError
from newsloom.v1 import gateway_pb2
from newsloom.wire.edits import write_edit
from newsloom_services.gateway.web.site import Site, field, link, read_form, redirect


async def merge(site: Site, request: web.Request) -> web.Response:
    form = await read_form(request)
    level = parse_level(field(form, "level"))
    a, b = (_group(level, field(form, name)) for name in "ab")
    await _submit(site, Merge(level, a, b))
    topic = await site.read(
        lambda queries: queries.topic(a).id if level is Level.TOPIC else queries.event(a).topic
    )
    return redirect(f"/topics/{topic}")


async def move(site: Site, request: web.Request) -> web.Response:
    form = await read_form(request)
    story_id, event = field(form, "id"), field(form, "event")
    await _submit(site, Move(story_id, _group(Level.EVENT, event) if event else 0))
    return redirect(link("/story", id=story_id))


async def track(site: Site, request: web.Request) -> web.Response:
    form = await read_form(request)
    edit = tracking(field(form, "name"), form.get("example", ()))
    await _submit(site, edit)
    return redirect(link("/stories", tracked=edit.name))


def _group(level: Level, text: str) -> int:
    if not 0 < (number := parse_number(level, text.strip())) <= MAX_ID:
        raise NotFoundError(f"there is no {level} {number}")
    return number


async def _submit(site: Site, edit: Edit) -> None:
    await site.submissions.SubmitEdit(gateway_pb2.SubmitEditRequest(edit=write_edit(edit)))
