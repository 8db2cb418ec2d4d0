"""Every format that stories are read from, and how a file's format is told."""

import re
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import PurePath
from zipfile import BadZipFile, ZipFile

from newsloom.errors import InvalidFileError
from newsloom.formats.source import Reader, Source


@dataclass(frozen=True, slots=True)
class Format:
    # "module.function" in this package; imported only when a file needs it.
    reader: str
    suffixes: tuple[str, ...]
    # Whether a folder's files of this format are read in preference to its others.
    is_document: bool = False

    def load(self) -> Reader:
        module, _, function = self.reader.rpartition(".")
        reader: Reader = getattr(import_module(f"{__package__}.{module}"), function)
        return reader


FORMATS = {
    "jsonl": Format("json_files.stories_in_json_lines", (".jsonl", ".ndjson", ".jl")),
    "json": Format("json_files.stories_in_json", (".json",)),
    "csv": Format("delimited.read_delimited", (".csv",)),
    "tsv": Format("delimited.read_delimited", (".tsv", ".tab")),
    "xlsx": Format("workbooks.read_workbook", (".xlsx", ".xlsm")),
    "parquet": Format("parquet.read_parquet", (".parquet", ".pq")),
    "feed": Format("feeds.read_feed", (".rss", ".atom", ".rdf", ".xml")),
    "feed-list": Format("feed_lists.refuse_as_stories", (".opml",)),
    "html": Format("documents.read_page", (".html", ".htm"), is_document=True),
    "warc": Format("crawls.read_crawl", (".warc", ".wet")),
    "txt": Format("documents.read_text", (".txt",), is_document=True),
    "lines": Format("documents.read_lines", ()),
    "sgml": Format("sgml.read_sgml", (".sgml", ".sgm", ".tkn_sgm", ".src_sgm")),
    "tdt": Format("tdt_tokens.read_tokens", (".tkn", ".asr", ".as0", ".as1"), is_document=True),
    "ndx": Format("tdt_tokens.read_detection_index", (".ndx",)),
}
# The elements that hold a story each, in SGML and in XML.
STORY_TAGS = ("doc", "reuters", "document", "article", "record", "row")

_UNPACK, _SAVE = "unpack it first", "save as xlsx, CSV or text"
# What is not read, by its first bytes.
_FOREIGN = {
    rb"%PDF": ("a PDF", _SAVE),
    rb"\xd0\xcf\x11\xe0": ("an .xls, .doc or locked Office file", _SAVE),
    rb"\{\\rtf": ("RTF", _SAVE),
    rb"SQLite format 3": ("an SQLite database", _SAVE),
    rb"ARROW1|FEA1|\xff\xff\xff\xff": ("an Arrow or Feather file", "save as Parquet"),
    rb"Obj\x01": ("an Avro file", "save as Parquet"),
    rb"\x89HDF": ("an HDF5 file", "save as Parquet"),
    rb"\x80[\x02-\x05]": ("a Python pickle", "save as Parquet"),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("a picture", "give its text"),
    rb"From: <Saved by|MIME-Version:": ("an e-mail or MHTML file", "save as HTML"),
    rb"\x28\xb5\x2f\xfd": ("a Zstandard file", _UNPACK),
    rb"7z\xbc\xaf": ("a 7z archive", _UNPACK),
    rb"Rar!\x1a": ("a RAR archive", _UNPACK),
    rb"(?s).{257}ustar[\0 ]": ("a tar archive", _UNPACK),
}
# Zips that are one document, by a file that they hold.
_WORKBOOK = "xl/workbook.xml"
_FOREIGN_ZIPS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint file",
    "xl/workbook.bin": "an .xlsb workbook",
    "Index/Document.iwa": "a Numbers or Pages file",
    "mimetype": "an OpenDocument or EPUB file",
}
_TAG = re.compile(rb"<!--.*?-->|<([a-z][\w:.-]*)", re.DOTALL)


def format_named(name: str) -> Format | None:
    suffix = PurePath(re.sub(r"\.(gz|bz2|xz)$", "", name.lower())).suffix
    return next((format for format in FORMATS.values() if suffix in format.suffixes), None)


def is_archive(source: Source) -> bool:
    """Whether this is a zip of files. Raises if it is a document that is not read."""
    if not source.head(4).startswith((b"PK\3\4", b"PK\5\6")):
        return False
    try:
        with ZipFile(source.file) as zipped:
            names = set(zipped.namelist())
    except BadZipFile:
        return format_named(source.name) is not FORMATS["xlsx"]
    for name in names & _FOREIGN_ZIPS.keys():
        raise InvalidFileError(f"{_FOREIGN_ZIPS[name]} is not read; {_SAVE}")
    return names.isdisjoint((_WORKBOOK, "[Content_Types].xml"))


def format_of(source: Source) -> Format:
    """The format that the user named, else the one that the file's name or its start shows."""
    if source.options.format:
        return FORMATS[source.options.format]
    head = source.head()
    for magic, name in ((b"PK\3\4", "xlsx"), (b"PAR1\x15", "parquet"), (b"WARC/", "warc")):
        if head.startswith(magic):
            return FORMATS[name]
    for magic, (noun, advice) in _FOREIGN.items():
        if re.match(magic, head):
            raise InvalidFileError(f"{noun} is not read; {advice}")
    named = format_named(source.name)
    # Without its NULs and BOM, markup in any of the encodings is ASCII.
    head = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    is_vague = named in (None, FORMATS["txt"], FORMATS["feed"])
    if is_vague and head.startswith(b"<") and (markup := _markup_format(head, named)):
        return markup
    if named and named is not FORMATS["txt"]:
        return named
    if head.startswith(b"# detection"):
        return FORMATS["ndx"]
    if re.match(rb'\{\s*"|\[\s*\{', head) or (not named and head.startswith((b"{", b"["))):
        return FORMATS["json"]
    if named:
        return replace(named, reader="documents.read_text_or_table")
    # JSON Lines may start with a faulty line.
    return FORMATS["jsonl" if b'\n{"' in head else "csv"]


def _markup_format(head: bytes, named: Format | None) -> Format | None:
    tags = [tag.decode() for tag in _TAG.findall(head) if tag] or [""]
    root = tags[0].rpartition(":")[2]
    if root in ("docset", "w", "x", "boundary"):
        return FORMATS["tdt"]
    # A server's warnings may come before its feed.
    if root in ("feed", "rdf") or "rss" in tags:
        return FORMATS["feed"]
    if root == "opml":
        return FORMATS["feed-list"]
    is_xml = root not in ("html", "") and (named is FORMATS["feed"] or head.startswith(b"<?xml"))
    if set(tags[:2]) & set(STORY_TAGS if is_xml else STORY_TAGS[:2]):
        return FORMATS["sgml"]
    if is_xml:
        raise InvalidFileError(f"XML of the kind <{root[:40]}> is not read; save as JSON or CSV")
    return None if named else FORMATS["html"]
