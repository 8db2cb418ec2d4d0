"""Feeds by URL, against a server of the test's own, and pipes."""

import argparse
import gzip
import os
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import pytest

from newsloom.errors import InvalidFileError
from newsloom_services import downloads
from newsloom_services.cli.inputs import Inputs, add_input_arguments

WORDS = "- ferry strike storm election".split()


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.finished = threading.Event()

    def feed(self, *titles):
        items = "".join(
            f"<item><title>{title}</title><link>{self.url}/{title}</link><description>"
            f"&lt;img src='{self.url}/picture'&gt;</description></item>"
            for title in titles
        )
        return f"<rss version='2.0'><channel>{items}</channel></rss>".encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append((self.path, self.headers["If-None-Match"]))
        polls = sum(path == "/news" for path, _ in site.requests)
        match self.path.partition("?")[0]:
            case "/news" if polls == 2:
                self.reply(304)
            case "/news":
                self.reply(200, site.feed(*["two"][: polls > 2], "one"), ETag=f"v{polls}")
            case "/moved":
                self.reply(301, Location="/news")
            case "/away":
                self.reply(302, Location=f"http://localhost:{site.server_port}/news")
            case "/busy":
                self.reply(429, **{"Retry-After": "600"})
            case "/later":
                self.reply(503, **{"Retry-After": formatdate(time.time() + 600, usegmt=True)})
            case "/days":
                first = int(self.path.partition("?")[2][0])
                items = "".join(
                    f"<item><guid>post-{n}</guid><title>{WORDS[day]}</title><link>/on/{day}</link>"
                    f"<pubDate>2025-09-0{day}</pubDate></item>"
                    for n, day in enumerate((first + 2, first))
                )
                self.reply(200, f"<rss version='2.0'><channel>{items}</channel></rss>".encode())
            case "/bomb":
                self.reply(200, gzip.compress(site.feed("a" * 100_000)))
            case "/endless":
                self.reply(200)
                with suppress(OSError):
                    while not site.finished.wait(0.01):
                        self.wfile.write(b" " * 100)
            case "/silent":
                site.finished.wait()
            case _:
                self.reply(404)

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site():
    with Site() as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        yield site
        site.finished.set()
        site.shutdown()


def inputs(*names, options=""):
    parser = argparse.ArgumentParser()
    add_input_arguments(parser, follow=True)
    return Inputs(names, parser.parse_args(options.split()))


def test_following_asks_conditionally_and_waits_for_no_dead_feed(site):
    urls = (f"{site.url}/{name}" for name in ("silent", "dead", "news"))
    stories = islice(inputs(*urls, options="--follow --interval 0.01"), 2)
    assert [story.title for story in stories] == ["one", "two"]
    assert [tag for path, tag in site.requests if path == "/news"][:3] == [None, "v1", "v1"]
    assert {path for path, _ in site.requests} <= {"/silent", "/dead", "/news"}


def test_a_dead_feed_is_named_without_its_query(site, capsys):
    assert len(list(inputs(f"{site.url}/dead?key=secret", f"{site.url}/news"))) == 1
    assert f"newsloom: {site.url}/dead: HTTP 404" in capsys.readouterr().err


@pytest.mark.parametrize("path", ["/busy", "/later"])
def test_a_server_that_asks_for_a_pause_gets_it(site, path):
    feed = downloads.Feed(site.url + path)
    with pytest.raises(InvalidFileError, match=r"HTTP (429|503)"):
        feed.fetch()
    assert (feed.fetch(), len(site.requests)) == (None, 1)


@pytest.mark.parametrize("path", ["/moved", "/away"])
def test_a_redirect_is_followed(site, path):
    assert [story.title for story in inputs(site.url + path)] == ["one"]


PUBLIC, OTHER_PUBLIC = "93.184.216.34", "2606:2800:220:1::1"
PRIVATE = "127.0.0.1 10.1.2.3 192.168.0.1 100.64.0.1 0.0.0.0 ::1 fd00::1 ::ffff:10.0.0.1".split()
PRIVATE += ["64:ff9b::a00:1", "2002:a00:1::"]


@pytest.mark.parametrize("address", PRIVATE)
def test_no_public_server_may_redirect_to_a_private_address(address):
    assert not downloads.may_redirect([PUBLIC], address)
    assert not downloads.may_redirect(["10.0.0.9", PUBLIC], address)
    assert downloads.may_redirect([], address)
    assert downloads.may_redirect(["10.0.0.9"], address)
    assert downloads.may_redirect([address, PUBLIC], OTHER_PUBLIC)


@pytest.mark.parametrize("address", ["169.254.1.1", "fe80::1", "::ffff:169.254.1.1"])
def test_no_server_may_redirect_to_a_link_local_address(address):
    assert not downloads.may_redirect(["10.0.0.9"], address)


def test_the_rule_is_applied_before_connecting(site, monkeypatch, capsys):
    asked = []
    monkeypatch.setattr(downloads, "may_redirect", lambda seen, to: asked.append(to) or not seen)
    assert list(inputs(f"{site.url}/away")) == []
    assert (len(site.requests), asked[0]) == (1, "127.0.0.1")
    assert "it redirects to localhost, a private address" in capsys.readouterr().err


def test_opml_and_lists_name_feeds_whose_entries_are_merged_by_time(site, tmp_path):
    outlines = "".join(f'<outline xmlUrl="{site.url}/days?{n}&x"/>' for n in (1, 2, 1))
    (tmp_path / "a.xml").write_text(f"<opml><body><outline>{outlines}</outline></body></opml>")
    (tmp_path / "a.txt").write_text(f"# Mine\n{site.url}/days?1\n\n{site.url}/days?2 # Two\n")
    for name, options in (("a.xml", ""), ("a.txt", "--format feed-list")):
        stories = list(inputs(str(tmp_path / name), options=options))
        assert [story.published.day for story in stories] == [1, 2, 3, 4]
        assert len({story.id for story in stories}) == 4
        assert stories[0].url == f"{site.url}/on/1"
    followed = inputs(str(tmp_path / "a.xml"), options="--follow")
    assert list(islice(followed, 4)) == stories


@pytest.mark.parametrize("path", ["/silent", "/endless"])
def test_a_slow_server_times_out(site, path):
    with pytest.raises(InvalidFileError, match="timed out"):
        downloads.Feed(site.url + path, timeout=0.2).fetch()


@pytest.mark.parametrize("path", ["/endless", "/bomb"])
def test_a_download_is_capped(site, monkeypatch, path):
    monkeypatch.setattr(downloads, "MAX_FEED_BYTES", 1000)
    with pytest.raises(InvalidFileError, match="too large"):
        downloads.Feed(site.url + path).fetch()


def test_following_needs_a_url():
    with pytest.raises(InvalidFileError, match="needs an http or https URL"):
        inputs("-", options="--follow")


def test_a_story_in_a_pipe_does_not_wait_for_the_next():
    reading, writing = os.pipe()
    original = os.dup(0)
    os.dup2(reading, 0)
    try:
        batches = inputs("-").batches()
        os.write(writing, b'{"id": "refused"}\n')
        for day in (19, 18):
            os.write(writing, b'{"text": "News.", "published": "2020-05-%d"}\n' % day)
            assert [story.published.day for story in next(batches)] == [day]
        os.close(writing)
        assert list(batches) == []
    finally:
        os.dup2(original, 0)
        os.close(original)
        os.close(reading)
