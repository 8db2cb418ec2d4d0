"""Every format that stories are read from, and how a file's format is told."""

from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import PurePath

from newsloom.errors import InvalidFileError
from newsloom.formats.source import Reader, Source


@dataclass(frozen=True, slots=True)
class Format:
    # "module.function" in this package; imported only when a file needs it.
    reader: str
    suffixes: tuple[str, ...]
    # Whether a folder's files of this format are read when no format is named.
    in_folders: bool = False
    # Whether its stories are put in order of publication.
    ordered: bool = True

    def load(self) -> Reader:
        module, _, function = self.reader.rpartition(".")
        reader: Reader = getattr(import_module(f"{__package__}.{module}"), function)
        return reader


FORMATS = {
    "jsonl": Format("json_files.read_json_lines", (".jsonl", ".ndjson")),
    "json": Format("json_files.read_json", (".json",)),
    "csv": Format("delimited.read_delimited", (".csv",)),
    "tsv": Format("delimited.read_delimited", (".tsv", ".tab")),
    "xlsx": Format("workbooks.read_workbook", (".xlsx", ".xlsm")),
    "feed": Format("feeds.read_feed", (".rss", ".atom", ".rdf", ".xml"), ordered=False),
    "html": Format("documents.read_page", (".html", ".htm"), in_folders=True),
    "txt": Format("documents.read_text", (".txt",), in_folders=True),
    "tdt": Format("tdt_tokens.read_tokens", (".tkn", ".asr", ".as0", ".as1"), in_folders=True),
    "ndx": Format("tdt_tokens.read_detection_index", (".ndx",)),
}


def format_named(name: str) -> Format | None:
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    return next((format for format in FORMATS.values() if suffix in format.suffixes), None)


def format_of(source: Source) -> Format:
    """The format that the user named, else the one that the file's name or its start shows."""
    if source.options.format:
        return FORMATS[source.options.format]
    head = source.file.read(4096)
    source.file.seek(0)
    if head.startswith(b"PK\3\4"):
        return FORMATS["xlsx"]
    if head.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise InvalidFileError(
            "PDF, .xls, .doc and locked files are not read; save as xlsx or text"
        )
    named = format_named(source.path.name) if source.path else None
    if named and named is not FORMATS["txt"]:
        return named
    # Without its NULs and BOM, markup in any of the encodings is ASCII.
    head = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    if head.startswith((b"<docset", b"<w ", b"<x ", b"<boundary ")):
        return FORMATS["tdt"]
    if head.startswith(b"# detection"):
        return FORMATS["ndx"]
    if head.startswith((b'{"', b"[{")) or (not named and head.startswith((b"{", b"["))):
        return FORMATS["json"]
    if named:
        return replace(named, reader="documents.read_text_or_table")
    if head.startswith(b"<"):
        is_feed = any(tag in head for tag in (b"<rss", b"<feed", b"<rdf:"))
        return FORMATS["feed" if is_feed else "html"]
    # JSON Lines may start with a faulty line.
    return FORMATS["jsonl" if b'\n{"' in head else "csv"]
