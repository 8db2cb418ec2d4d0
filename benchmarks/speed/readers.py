"""Each reader's CPU time, on a small file and on a large one."""

import csv
import gzip
import io
import json
import time
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime
from email.utils import format_datetime
from html import escape
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pyarrow.parquet
from warcio.warcwriter import WARCWriter

from benchmarks.report import number, print_table
from benchmarks.workload import scaled, workload
from newsloom.formats.reading import read_stories

_SMALL, _LARGE = 10, 5000
# Finding a page's text is slow, so a crawl has fewer.
_LARGE_CRAWL = 500
_FIELDS = ("id", "title", "text", "published", "source")

Rows = list[dict[str, str]]


def formats(corpora: Path, scale: float) -> None:
    count = scaled(_LARGE, scale)
    items = islice(read_stories(corpora / "dense" / "dev" / "stories.jsonl"), count)
    header = ["File", f"{_SMALL} stories, ms", "Large file, stories", "MB", "Stories a second"]
    for kind, stories in (("articles", workload(corpora, count)), ("feed items", items)):
        rows = [
            {name: " ".join(str(getattr(story, name) or "").split()) for name in _FIELDS}
            for story in stories
        ]
        print_table(f"Readers, on {kind}: CPU time, imports left out", header, _measured(rows))


def _measured(rows: Rows) -> Iterator[list[str]]:
    with TemporaryDirectory() as folder:
        for suffix, write in _WRITERS.items():
            small, large = Path(folder, f"small.{suffix}"), Path(folder, f"large.{suffix}")
            many = rows[:_LARGE_CRAWL] if write is _warc else rows
            small.write_bytes(write(rows[:_SMALL]))
            large.write_bytes(write(many))
            _seconds(small, _SMALL)
            figures = (
                1000 * _seconds(small, _SMALL),
                len(many),
                large.stat().st_size / 1e6,
                len(many) / _seconds(large, len(many)),
            )
            yield [f".{suffix}", *map(number, figures)]


def _seconds(path: Path, expected: int) -> float:
    start = time.process_time()
    count = sum(1 for _ in read_stories(path))
    seconds = time.process_time() - start
    if count != expected:
        raise SystemExit(f"{path.name} gave {count} stories of {expected}")
    return seconds


def _json_lines(rows: Rows) -> bytes:
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode()


def _csv(rows: Rows) -> bytes:
    csv.writer(text := io.StringIO()).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue().encode()


def _zip(rows: Rows) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("news.csv", _csv(rows))
    return content.getvalue()


def _xlsx(rows: Rows) -> bytes:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for cells in (rows[0], *(row.values() for row in rows)):
        sheet.append(["".join(filter(str.isprintable, cell)) for cell in cells])
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def _parquet(rows: Rows) -> bytes:
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), content := io.BytesIO())
    return content.getvalue()


def _filled(template: str, rows: Rows) -> str:
    return "".join(template.format(**{k: escape(v) for k, v in row.items()}) for row in rows)


def _rss(rows: Rows) -> bytes:
    item = (
        "<item><guid>{id}</guid><title>{title}</title><description>{text}</description>"
        "<pubDate>{published}</pubDate></item>\n"
    )
    items = _filled(item, _with_mail_dates(rows))
    return f'<rss version="2.0"><channel>{items}</channel></rss>'.encode()


def _atom(rows: Rows) -> bytes:
    entry = (
        "<entry><id>{id}</id><title>{title}</title><summary>{text}</summary>"
        "<published>{published}</published></entry>\n"
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{_filled(entry, rows)}</feed>'.encode()


def _json_feed(rows: Rows) -> bytes:
    names = {"text": "content_text", "published": "date_published"}
    items = [{names.get(name, name): value for name, value in row.items()} for row in rows]
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items}).encode()


def _with_mail_dates(rows: Rows) -> Rows:
    """As RSS has them, and so do the exports of feed readers."""
    dates = (format_datetime(datetime.fromisoformat(row["published"])) for row in rows)
    return [row | {"published": date} for row, date in zip(rows, dates, strict=True)]


def _sgml(rows: Rows) -> bytes:
    doc = "<DOC><DOCNO>{id}</DOCNO><HEADLINE>{title}</HEADLINE><TEXT>{text}</TEXT></DOC>\n"
    return _filled(doc, rows).encode()


def _warc(rows: Rows) -> bytes:
    page = "<html><body><article><h1>{title}</h1><p>{text}</p></article></body></html>"
    writer = WARCWriter(content := io.BytesIO())
    for row in rows:
        url, body = f"https://news.example/{row['id']}", io.BytesIO(_filled(page, [row]).encode())
        writer.write_record(
            writer.create_warc_record(url, "resource", body, warc_content_type="text/html")
        )
    return content.getvalue()


_WRITERS: dict[str, Callable[[Rows], bytes]] = {
    "jsonl": _json_lines,
    "jsonl.gz": lambda rows: gzip.compress(_json_lines(rows), 6),
    "json": lambda rows: json.dumps(rows, ensure_ascii=False).encode(),
    "csv": _csv,
    "rfc822-dates.csv": lambda rows: _csv(_with_mail_dates(rows)),
    "zip": _zip,
    "xlsx": _xlsx,
    "parquet": _parquet,
    "rss": _rss,
    "atom": _atom,
    "feed.json": _json_feed,
    "sgml": _sgml,
    "warc.gz": _warc,
}
