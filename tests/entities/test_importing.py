import bz2
import gzip
import lzma
import sqlite3
from contextlib import closing

import pytest

from newsloom.analysed import Kind
from newsloom.entities.forms import form_key
from newsloom.entities.store import Candidate, KnowledgeBase
from newsloom.errors import InvalidConfigError
from newsloom_services.cli.main import main

R = "http://dbpedia.org/resource/"
DBO = "http://dbpedia.org/ontology/"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
DBPEDIA = {
    "redirects": f"<{R}Caf%C3%A9_Verrow> <{DBO}wikiPageRedirects> <{R}Verrow_(firm)> .\n",
    "types": f"""<{R}Verrow_(firm)> {TYPE} <http://www.w3.org/2002/07/owl#Thing> .
<{R}Verrow_(firm)> {TYPE} <{DBO}Company> .
""",
    "labels": f"""# started
<{R}Verrow_(firm)> <{RDFS}label> "\\u7EF4\\u82E5"@zh .
<{R}Verrow_(firm)> <{RDFS}label> "Verrow (firm)"@en .
<{R}Verrow_(firm)> <{RDFS}label> "Firma"@de .
<{R}Caf%C3%A9_Verrow> <{RDFS}label> "Café Verrow"@en .
""",
    "abstracts": f'<{R}Verrow_(firm)> <{DBO}abstract> "Sells \\"coffee\\"."@en .\n',
}
FIRM = Candidate(f"{R}Verrow_(firm)", "Verrow (firm)", Kind.ORGANISATION, 'Sells "coffee".', False)


@pytest.fixture
def run_import(tmp_path):
    def run(*contents):
        paths = [tmp_path / f"input{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content)
        return main(["import-entities", *map(str, paths), "--out", str(tmp_path / "out.kb")])

    return run


def candidates(tmp_path, form):
    return KnowledgeBase(tmp_path / "out.kb").candidates(form_key(form))


@pytest.mark.parametrize(
    "save",
    [
        bytes,
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    ],
)
def test_dbpedias_files_in_any_order(tmp_path, run_import, save):
    assert run_import(*(save(text.encode()) for text in DBPEDIA.values())) == 0
    for form in ("Verrow (firm)", "維若", "Cafe Verrow"):
        assert candidates(tmp_path, form) == [FIRM]
    assert candidates(tmp_path, "Verrow") == [FIRM._replace(doubtful=True)]
    assert candidates(tmp_path, "Firma") == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines(tmp_path, run_import, encoding):
    text = """{"ID": 7, "Name": "Ann Verrow", "aliases": "安·维若", "description": "Welsh actor"}

{"label": {"zh": "维若镇", "en": "Verrow"}, "types": ["market town in Wales"], "size": 1.5}
"""
    assert run_import(text.encode(encoding)) == 0
    assert candidates(tmp_path, "安‧維若") == [
        Candidate("7", "Ann Verrow", Kind.PERSON, "Welsh actor", False)
    ]
    assert candidates(tmp_path, "维若镇") == [Candidate("Verrow", "Verrow", Kind.PLACE, "", False)]


def test_the_entity_with_the_most_names_comes_first(tmp_path, run_import):
    run_import(b'{"label": "Ab", "aliases": ["X"]}\n{"label": "Cd", "aliases": ["X", "Y"]}')
    assert [entry.id for entry in candidates(tmp_path, "X")] == ["Cd", "Ab"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"label": "Verrow"}\n{"id": 2}', 'line 2: the entity has no "label"'),
        (b'{"label": "Verrow"}\n{"label": ', "line 2"),
        (b'{"label": "Verrow"}\n[1]', "line 2: expected an object"),
        (b'{"label": "Verrow"}\n{"label": true}', 'line 2: "label" must be text'),
        (b'<a> <label> "Verrow" .\n<a> <b>', "line 2: not an N-Triple"),
        (b'<a> <label> "Verrow" .\n<b> <label> "\xff" .', "line 2"),
    ],
)
def test_a_faulty_line_is_named_and_the_rest_go_in(tmp_path, run_import, capsys, content, message):
    assert run_import(content) == 1
    assert message in capsys.readouterr().err
    assert len(candidates(tmp_path, "Verrow")) == 1


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_failed_import_leaves_the_old_file(tmp_path, run_import, capsys, compress):
    run_import(b'{"label": "Verrow"}')
    assert run_import(compress(DBPEDIA["labels"].encode())[:-20]) == 1
    assert "cut short" in capsys.readouterr().err
    assert run_import(b"") == 1
    assert "no entities" in capsys.readouterr().err
    assert candidates(tmp_path, "Verrow")[0].id == "Verrow"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["input0", "out.kb"]


def test_another_file_or_format_is_refused(tmp_path, run_import):
    run_import(b'{"label": "Verrow"}')
    with pytest.raises(InvalidConfigError, match="import-entities"):
        KnowledgeBase(tmp_path / "input0")
    with closing(sqlite3.connect(tmp_path / "out.kb")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(InvalidConfigError, match="format 99"):
        KnowledgeBase(tmp_path / "out.kb")


@pytest.mark.parametrize(
    "content", [rb'{"label": "Ann\nVerrow\u0000"}', rb'<a> <label> "Ann\nVerrow\u0000" .']
)
def test_a_label_is_one_printable_line(tmp_path, run_import, content):
    assert run_import(content) == 0
    assert candidates(tmp_path, "Ann Verrow")[0].label == "Ann Verrow"


def test_a_damaged_file_is_named(tmp_path, run_import):
    run_import(b'{"label": "Verrow"}')
    base = tmp_path / "out.kb"
    base.write_bytes(base.read_bytes()[:4096].ljust(base.stat().st_size, b"x"))
    with pytest.raises(InvalidConfigError, match=r"out\.kb is damaged"):
        candidates(tmp_path, "Verrow")
