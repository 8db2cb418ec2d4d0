import gzip
from datetime import UTC, datetime

import pytest

from newsloom.errors import NewsloomError
from newsloom.formats.options import ReadOptions
from newsloom.formats.reading import read_stories
from tests.support.tdt import boundaries, broadcast, newswire, write_source

WIRE = "19981231_1553_1649_APW_ENG.tkn"
FERRY = "A ferry sank off Port Alder. All aboard were saved."
VOTE = "Voters in Marren chose a new mayor."


def texts(path, **options):
    return [story.text for story in read_stories(path, ReadOptions(**options))]


def test_boundaries_cut_the_stream_and_the_name_gives_time_and_source(tmp_path):
    first, second = read_stories(write_source(tmp_path, WIRE, {"A.1": FERRY, "A.2": VOTE}))
    assert (first.id, first.text, second.id, second.text) == ("A.1", FERRY, "A.2", VOTE)
    assert second.published == datetime(1998, 12, 31, 15, 53, tzinfo=UTC)
    assert second.source == "APW"
    assert second.metadata == {"source_file": WIRE, "recid": 11}


@pytest.mark.parametrize("encoding", ["utf-8", "gb2312", "utf-16"])
def test_chinese_characters_are_joined(tmp_path, encoding):
    text = "一艘渡轮在奥德港外沉没，船上的乘客全部获救。"
    path = write_source(tmp_path, "19981001_0023_1310_XIN_MAN.tkn", {"X.1": " ".join(text)})
    path.write_bytes(path.read_text("utf-8").encode(encoding))
    assert texts(path) == [text]


def test_a_long_silence_ends_a_sentence(tmp_path):
    path = tmp_path / "19981001_0700_0800_VOA_MAN.as0"
    lines = broadcast("今天 的 新闻 0.59 渡轮 沉没 0.24 乘客 获救")
    path.write_text(lines + boundaries({"V.1": 7}), "utf-8")
    assert texts(path) == ["今天的新闻\n渡轮沉没乘客获救"]
    assert texts(path, silence=0.2) == ["今天的新闻\n渡轮沉没\n乘客获救"]


@pytest.mark.parametrize(
    ("ending", "kept"),
    [
        ("JACK SMITH A. B. C. NEWS", ""),
        ("0.9 THIS IS ANN LEE FOR C. N. N. PORT ALDER", ""),
        ("0.9 ANN LEE 0.8 V. O. A. NEWS WASHINGTON", ""),
        ("0.9 NBC NEWS", ""),
        ("THE CAPTAIN TOLD CNN ON MONDAY", " THE CAPTAIN TOLD CNN ON MONDAY"),
        ("AT A HIGH PRICE", " AT A HIGH PRICE"),
    ],
)
def test_sign_offs_are_dropped_and_news_is_not(tmp_path, ending, kept):
    lines = broadcast(f"ALL ABOARD THE FERRY WERE SAVED {ending}")
    path = tmp_path / "19981001_1830_1900_ABC_WNT.as1"
    path.write_text(lines + boundaries({"B.1": lines.count("<W")}))
    assert texts(path) == [f"ALL ABOARD THE FERRY WERE SAVED{kept}"]


def test_only_a_broadcast_has_a_sign_off(tmp_path):
    stories = {"S.1": "All aboard were saved. Ann Lee, CNN, Port Alder."}
    assert texts(write_source(tmp_path, WIRE, stories)) == [stories["S.1"]]
    transcript = write_source(tmp_path, "19981001_0130_0200_CNN_HDL.tkn", stories)
    assert texts(transcript) == ["All aboard were saved."]


def test_ldc_layout_as_a_folder_or_through_an_index(tmp_path):
    for folder in ("tkn", "tkn_bnd", "indexes"):
        (tmp_path / folder).mkdir()
    (tmp_path / "tkn" / f"{WIRE}.gz").write_bytes(gzip.compress(newswire(FERRY).encode()))
    (tmp_path / "tkn_bnd" / f"{WIRE}_bnd").write_text(
        boundaries({"A.1": 10})
        + "<BOUNDARY docno=A.2 doctype=MISCELLANEOUS Brecid=1 Erecid=2>\n"
        + "<BOUNDARY docno=A.3 doctype=NEWS Bsec=9.0 Esec=9.5>\n"
    )
    index = tmp_path / "indexes" / "det.ndx"
    index.write_text(f"# DETECTION RECID\ntkn/{WIRE}.gz\n")
    assert texts(tmp_path) == texts(index) == [FERRY]
    assert next(read_stories(tmp_path)).metadata["source_file"] == f"tkn/{WIRE}"


def test_tags_in_another_case_and_with_quotes(tmp_path):
    path = tmp_path / "words"
    path.write_text(
        '<w recid="1"></w>\tFerry\r\n<W RECID=2> sinks</W>\r\n'
        "<boundary DOCNO='A.1' brecid=1 erecid=2/>"
    )
    assert texts(path) == ["Ferry sinks"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (newswire(FERRY), "no story boundaries: expected .*tkn_bnd"),
        (newswire(FERRY) + boundaries({"A.1": 11}), "A.1: the file has no word 11"),
        (newswire(FERRY) * 2 + boundaries({"A.1": 10}), "same recid"),
        ("<W recid=one> A\n", "line 1: recid must be a number"),
        ("<W recid=1> A\n<BOUNDARY Brecid=1 Erecid=1>", "line 2: <BOUNDARY> has no docno"),
    ],
)
def test_faults_are_named(tmp_path, content, cause):
    (tmp_path / WIRE).write_text(content)
    with pytest.raises(NewsloomError, match=cause):
        texts(tmp_path / WIRE)


def test_a_missing_file_of_an_index_spares_the_rest(tmp_path):
    write_source(tmp_path, WIRE, {"A.1": FERRY})
    (tmp_path / "det.ndx").write_text(f"# DETECTION RECID\nlost.tkn\n{WIRE}\n")
    faults = []
    assert [s.id for s in read_stories(tmp_path / "det.ndx", refuse=faults.append)] == ["A.1"]
    assert "line 2: lost.tkn: No such file" in str(faults[0])
