"""What programs build on: the OpenAPI description, and server-sent events."""

import json
from urllib.request import Request, urlopen

import msgspec
import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from newsloom.story import Story
from tests.support.pages import fetch


def test_the_description_fits_every_answer(stack):
    document = json.loads(fetch(stack.page, "/api/openapi.json").text)
    validate(document)
    for schema in document["components"]["schemas"].values():
        if "properties" in schema:
            schema["additionalProperties"] = False
    examples = {
        "/api/stories/{id}": "/api/stories/en-01",
        "/api/link": "/api/link?a=en-01&b=zh-02",
        "/api/linked": "/api/linked?id=en-01&level=topic",
    }

    def check(response, value):
        (content,) = response["content"].values()
        Draft202012Validator(content["schema"] | document).validate(value)

    for path, item in document["paths"].items():
        assert item["get"]["summary"], f"describe {path} in openapi.py"
        if path == "/api/changes":
            with listen(stack, "?cursor=0") as stream:
                answer = next(changes_in(stream))
        else:
            answer = json.loads(fetch(stack.page, examples.get(path, path.format(id=1))).text)
        check(item["get"]["responses"]["200"], answer)
    check(item["get"]["responses"]["default"], json.loads(fetch(stack.page, "/api/link").text))
    assert {"/api/topics/{id}", "/api/changes", "/api/system"} <= document["paths"].keys()


def listen(stack, query="", **headers):
    return urlopen(Request(f"{stack.page}/api/changes{query}", headers=headers), timeout=120)


def changes_in(stream):
    return (json.loads(line[6:]) for line in stream if line.startswith(b"data: "))


def test_events_are_the_client_s_changes_and_resume(stack):
    expected = json.loads(msgspec.json.encode([*stack.client.watch("0", lang="zh", follow=False)]))
    with listen(stack, "?cursor=0&lang=zh") as stream:
        assert stream.headers["Content-Type"] == "text/event-stream"
        assert stream.headers["Cache-Control"] == "no-store"
        assert [one for _, one in zip(expected, changes_in(stream), strict=False)] == expected
    with listen(stack, "?cursor=0&lang=zh", **{"Last-Event-ID": expected[4]["cursor"]}) as stream:
        assert next(changes_in(stream)) == expected[5]


def test_a_browser_hears_of_a_new_story(stack, page):
    page.goto("/")
    page.evaluate(
        """() => new Promise(opened => {
            const source = new EventSource("/api/changes?query=zeppelin");
            source.onmessage = message => window.heard = JSON.parse(message.data);
            source.onopen = opened;
        }).then(() => null)"""
    )
    story = Story(id="zeppelin", title="Zeppelin lands\n\ndata: 飞艇")
    stack.feed([story])
    page.wait_for_function("() => window.heard")
    assert page.evaluate("heard.story.title") == story.title


@pytest.mark.parametrize("query", ["cursor=soon", "lang=xx"])
def test_a_faulty_request_for_events_is_refused(stack, query):
    assert fetch(stack.page, f"/api/changes?{query}").status == 400


def test_events_need_the_token(guarded):
    assert fetch(guarded.page, "/api/changes").status == 401
