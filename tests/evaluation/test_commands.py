import json

import pytest

from newsloom.evaluation.det import det_figure, deviates
from newsloom.evaluation.links import Answer, Trial, score_links
from newsloom.formats.pairs import read_pairs
from newsloom_services.cli.main import main
from tests.support.tdt import write_source

KEY = "a,b,linked\nA.1,A.2,true\nA.1,X.1,true\nA.1,A.3,false\nA.3,X.1,false\n"
LINKS = "a,b,linked,score\nA.2,A.1,yes,.9\nA.1,X.1,no,.4\nA.1,A.3,no,.1\nA.3,X.1,no,.2\n"
LABELS = "id,topic\nA.1,ferry\nA.2,ferry\nX.1,ferry\nA.3,\n"
ASSIGNED = "id,event,topic\nA.1,1,7\nA.2,2,7\nA.3,3,8\nX.1,4,9\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"key": KEY, "links": LINKS, "labels": LABELS, "run": ASSIGNED}.items():
        (tmp_path / f"{name}.csv").write_text(text)
    (tmp_path / "tkn").mkdir()
    english = {"A.1": "A ferry sank.", "A.2": "The ferry was raised.", "A.3": "Voters met."}
    write_source(tmp_path / "tkn", "19981001_0100_0200_APW_ENG.tkn", english)
    write_source(tmp_path / "tkn", "19981002_0100_0200_XIN_MAN.tkn", {"X.1": "渡 轮 沉 没"})
    return tmp_path


@pytest.fixture
def newsloom(capsys):
    def call(command, status=0):
        assert main(command.split()) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return call


def test_links_are_scored_overall_and_by_language_pair(newsloom):
    rows = json.loads(newsloom("evaluate links.csv --key key.csv --stories tkn --json"))
    costs = {row["languages"]: (row["actual_cost"], row["minimum_cost"]) for row in rows}
    assert costs == {"all": (0.5, 0), "en-en": (0, 0), "en-zh": (1, 0)}
    assert rows[0]["best_threshold"] == 0.4


def test_clusters_are_scored_against_labels_or_pairs(newsloom):
    (row,) = json.loads(newsloom("evaluate run.csv --key labels.csv --json"))
    assert (row["cost"], row["recall"]) == pytest.approx((1 / 3, 5 / 9))
    assert row["matches"][0]["cluster"] == "7"
    (row,) = json.loads(newsloom("evaluate run.csv --key key.csv --level topic --json"))
    assert row["miss"] == 0.5


@pytest.mark.parametrize("stories", ["", "--stories tkn"])
@pytest.mark.parametrize(("key", "output"), [("key", "links"), ("labels", "run")])
def test_nist_files_score_as_the_tables_that_they_were_made_from(
    newsloom, folder, key, output, stories
):
    (folder / "nist.key").write_text(newsloom(f"nist key {key}.csv {stories}"))
    (folder / "nist.out").write_text(newsloom(f"nist report {output}.csv {stories}"))
    assert newsloom(f"evaluate s=nist.out --key nist.key {stories}") == newsloom(
        f"evaluate s={output}.csv --key {key}.csv {stories}"
    )


def test_a_nist_link_report_starts_with_the_system_and_its_deferral(newsloom, folder):
    (folder / "one.csv").write_text("a,b,linked,score\nx,y,true,0.9\n")
    assert newsloom("nist report one.csv") == "newsloom 100\n-:x -:y YES 0.900000\n"


def test_nist_files_point_into_the_source_files(newsloom, folder):
    wire = "tkn/19981001_0100_0200_APW_ENG.tkn"
    report = newsloom("nist report run.csv --stories tkn").splitlines()
    assert report[:3] == [
        "newsloom YES 1 RECID",
        f"1 {wire} 1 YES 1.000000",
        f"1 {wire} 4 YES 1.000000",
    ]
    assert newsloom("nist index --stories tkn").splitlines()[:2] == ["# DETECTION RECID", wire]
    index = newsloom("nist index key.csv --stories tkn")
    assert index.splitlines()[:2] == ["# LINK_DETECTION", f"{wire}:A.1 {wire}:A.2"]
    (folder / "lnk.ndx").write_text(index)
    assert [p[:2] for p in read_pairs("lnk.ndx")] == [p[:2] for p in read_pairs("key.csv")]


def test_a_nist_key_weights_topics_equally(newsloom, folder):
    trials = [("TARGET 1", "YES")] * 3 + [("TARGET 2", "NO"), ("NONTARGET 1", "NO")]
    key, report = "# LINK_DETECTION\nf:x f:y OTHER 1\n", "# A remark\nmine 10\n"
    for number, (truth, said) in enumerate(trials):
        key += f"f:a f:{number} {truth}\n"
        report += f"f:a f:{number} {said} 0.5\n"
    (folder / "k").write_text(key)
    (folder / "r").write_text(report)
    assert json.loads(newsloom("evaluate r --key k --json"))[0]["miss"] == 0.5
    assert json.loads(newsloom("evaluate r --key k --weight pair --json"))[0]["miss"] == 0.25


def test_brief_stories_are_not_scored(newsloom, folder):
    judged = {"A.1": "YES", "A.2": "BRIEF", "elsewhere": "YES"}
    lines = (f"<ONTOPIC topicid=1 level={level} docno={id_}>\n" for id_, level in judged.items())
    (folder / "k").write_text("<TOPICSET>\n" + "".join(lines))
    (row,) = json.loads(newsloom("evaluate run.csv --key k --json"))
    assert (row["stories"], row["cost"], row["f1"]) == (3, 0, 1)


def test_several_systems_share_one_plot(newsloom, folder):
    newsloom("evaluate $first$=links.csv _second=run.csv --key key.csv --det det.svg")
    picture = (folder / "det.svg").read_text()
    assert "$first$ (minimum 0.000)" in picture
    assert "_second (minimum 1.000)" in picture


def test_the_axes_are_normal_deviates():
    assert deviates([0.5, 0.1587, 0.02275]) == pytest.approx([0, -1, -2], abs=1e-3)
    key = [Trial("a", str(number), number % 2 == 0) for number in range(4)]
    score = score_links(key, [Answer("a", str(number), True, -number) for number in range(4)])
    assert [0, 0] in det_figure({"s": score}).axes[0].lines[0].get_xydata().tolist()


@pytest.mark.parametrize(
    ("command", "content", "cause"),
    [
        ("links.csv --key f.csv", "a,b,linked\nA.1,A.2,maybe", "line 2: linked must be true or"),
        ("links.csv --key f.csv", KEY + "A.2,A.1,no", "line 6: this pair is both"),
        ("f.csv --key key.csv", "a,b,linked,score\nA.1,A.2,no,nan", "score must be a number"),
        ("key.csv --key key.csv", "", "has no 'score'"),
        ("run.csv --key f.csv", LABELS + "A.1,vote", "two different topics"),
        ("links.csv --key labels.csv", "", "a key of pairs"),
        ("links.csv --key key.csv --weight topic", "", "give --labels"),
        ("links.csv --key key.csv --target-prior 1", "", "between 0 and 1"),
        ("links.csv --key key.csv --det det.doc", "", ".png, .svg or .pdf"),
        ("links.csv --key lost.csv", "", "lost.csv: No such file"),
        ("f.csv --key labels.csv", "s YES 1 RECID\n1 a.tkn 1 YES 1", "with --stories"),
    ],
)
def test_faults_are_named(newsloom, folder, command, content, cause):
    (folder / "f.csv").write_text(content)
    assert cause in newsloom(f"evaluate {command}", status=1)
