from newsloom import sample
from tests.support.stack import Stack
from tests.support.tdt import write_source
from tests.support.tools import run


def test_the_services_run_huangs_system_on_tokenised_files_as_one_process_does(tmp_path):
    wire = {"A.1": "A typhoon struck Luzon on Monday.", "A.2": "Voters chose a new mayor."}
    files = sample.STORIES, write_source(tmp_path, "20250902_0100_0200_APW_ENG.tkn", wire)
    run("newsloom", "run", *files, "--preset", "huang2003", "--out", tmp_path / "run")
    with Stack(tmp_path / "system", "--preset", "huang2003") as stack:
        stack.cli("feed", *files, "--wait")
        stack.cli("export", "--out", tmp_path / "export")
    alone, served = (
        (tmp_path / name / "assignments.jsonl").read_text() for name in ("run", "export")
    )
    assert served == alone
    assert '"A.2"' in served
