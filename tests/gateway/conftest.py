from types import SimpleNamespace
from unittest.mock import patch

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.news import SAMPLE
from tests.support.pages import page_of
from tests.support.stack import Stack, wait_until
from tests.support.tools import tool

_PATIENCE_MS = 120_000


@pytest.fixture(scope="package")
def stack(tmp_path_factory):
    """Holds the sample. Tests may add stories and correct those, but leave the sample's alone."""
    with Stack(tmp_path_factory.mktemp("gateway")) as stack:
        stack.feed(SAMPLE)
        yield stack


@pytest.fixture(scope="module")
def browser():
    """While it lives, Playwright holds this thread's event loop."""
    with sync_playwright() as playwright:
        expect.set_options(timeout=_PATIENCE_MS)
        yield playwright.chromium.launch(executable_path=tool("chromium"))


@pytest.fixture
def page(browser, stack):
    """A tab that fails its test on a script error, a dialog, or a request to another host."""
    context = browser.new_context(base_url=stack.page)
    context.set_default_timeout(_PATIENCE_MS)
    page, faults = context.new_page(), []
    own = ("http://127.0.0.1:", "file:")
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    context.close()
    assert not faults


@pytest.fixture(scope="package")
def guarded(stack):
    """A second gateway, which has a token."""
    token, read_token = "an-invented-token", "one-that-reads"
    with patch.dict(stack.environment, NEWSLOOM_TOKEN=token, NEWSLOOM_READ_TOKEN=read_token):
        process = stack.serve("gateway", "--page-hosts", "news.example")
        client = stack.connect(process.address)
    wait_until(lambda: client.story("en-01"))
    page = page_of(process)
    with client:
        yield SimpleNamespace(
            page=page, token=token, read_token=read_token, client=client, server=process.address
        )
