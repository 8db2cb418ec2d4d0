import numpy as np
import pytest

from newsloom.arrays.tables import save_table
from newsloom.config import Config
from newsloom.errors import InvalidConfigError, InvalidFileError
from newsloom.gloss.files import read_lexicon, read_parallel
from newsloom.gloss.learning import learn_glosses
from newsloom.gloss.sentence_alignment import align_sentences
from tests.support.terms import analyser, senses
from tests.support.tools import run

USAGE = Config().changed({"gloss": {"weights": "usage"}})


def using(table, tmp_path, **settings):
    table.save(tmp_path / "gloss.npz")
    return analyser(gloss={"table": str(tmp_path / "gloss.npz"), **settings})


def test_huangs_example(tmp_path):
    # "magnitude" four times in two sentences, and "importance" six times in four.
    english = ["magnitude and magnitude"] * 2 + ["importance of importance"] * 2
    english += ["its importance"] * 2
    pairs = [("很重要", sentence) for sentence in english]
    table = learn_glosses(pairs, {"重要": ["importance", "magnitude"]}, USAGE)
    assert senses("重要", using(table, tmp_path)) == {"importance": 0.75, "magnitude": 0.25}


def test_alignment_finds_a_sense_that_the_dictionary_lacks(tmp_path):
    pairs = [("渡轮沉没", "The zorp sank"), ("渡轮起火", "The zorp caught fire")]
    pairs += [("新渡轮", "A new zorp"), ("渡轮停航", "The zorp stopped"), ("起火", "Fire")]
    own = using(learn_glosses(pairs), tmp_path)
    found = senses("渡轮", own)
    assert max(found, key=found.get) == "zorp"
    assert senses("警察", own) == senses("警察")


def test_a_word_of_the_users_lexicon_is_segmented_whole(tmp_path):
    own = using(learn_glosses([], {"青石灣渡": ["Quillferry"]}), tmp_path)
    assert senses("青石湾渡", own) == {"quillferry": 1}


def test_context_favours_the_sense_that_other_words_have(tmp_path):
    table = learn_glosses([], {"银行": ["bank", "lender"], "河岸": ["bank"]}, USAGE)
    assert senses("河岸，银行", using(table, tmp_path))["lender"] == 0.5
    assert senses("河岸，银行", using(table, tmp_path, context=2))["lender"] == 0.25


def test_sentences_are_aligned_by_length():
    pairs = [
        ("风暴来了。", "The storm came."),
        (
            "港口关闭了整整三天，数百名乘客只好留在码头上过夜。",
            "The port was shut for three whole days. Hundreds had to sleep on the quay.",
        ),
        ("市长说：“无人受伤。”", 'Mr. Lee, the mayor, said "none is hurt."'),
        ("渡轮将于下周一恢复正常航行。", "Ferries will sail as usual from next Monday."),
    ]
    chinese, english = zip(*pairs, strict=True)
    assert align_sentences("".join(chinese), " ".join(english)) == pairs


def test_documents_of_very_unequal_length_still_align():
    assert align_sentences("风暴来了。港口关闭。", "The storm came. " * 500)
    assert align_sentences("风暴来了。" * 500, "The storm came. The port shut.")


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("plain.tsv", "渡轮\tferry; boat\n\n", "utf-8"),
        ("swapped.txt", "ferry; boat\t渡轮\r\n", "utf-8-sig"),
        ("headed.tsv", "English\tChinese\nferry; boat\t渡轮\n", "utf-16"),
        ("sheet.csv", "zh,en\n渡轮,ferry; boat\n", "utf-8"),
        ("rows.jsonl", '{"zh": "渡轮", "en": "ferry; boat"}\n', "utf-8"),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content, encoding):
    (path := tmp_path / name).write_bytes(content.encode(encoding))
    assert read_parallel(path) == [("渡轮", "ferry; boat")]
    assert read_lexicon(path) == {"渡轮": ["ferry", "boat"]}


def test_a_lexicon_in_cedicts_format(tmp_path):
    line = "# note\n渡輪 渡轮 [du4 lun2] /ferry (for cars)/CL:艘[sou1]/\n"
    (path := tmp_path / "words.u8").write_text(line, "utf-8")
    assert read_lexicon(path) == {"渡轮": ["ferry"]}


def test_a_faulty_line_is_named(tmp_path):
    (path := tmp_path / "pairs.tsv").write_text("渡轮\tferry\n港口 port\n", "utf-8")
    with pytest.raises(InvalidFileError, match=r"pairs\.tsv: line 2"):
        read_parallel(path)


def test_a_file_that_is_no_gloss_table_is_refused(tmp_path):
    (tmp_path / "text").write_text("ferry")
    save_table(tmp_path / "other", numbers=np.arange(3))
    for name in ("text", "other"):
        with pytest.raises(InvalidConfigError, match="not a"):
            analyser(gloss={"table": str(tmp_path / name)})


def test_the_command_writes_a_table_that_a_config_loads(tmp_path):
    (tmp_path / "words.tsv").write_text("渡轮\tzorp\n", "utf-8")
    result = run(
        "newsloom", "train-gloss", "--lexicon", "words.tsv", "--out", "g.npz", cwd=tmp_path
    )
    assert 'table = "g.npz"' in result.stdout
    assert senses("渡轮", analyser(gloss={"table": str(tmp_path / "g.npz")})) == {"zorp": 1}
