import sys

from newsloom.config import shipped_data
from tests.support.tools import run

PROGRAM = """
import sys
sys.addaudithook(lambda event, about: event in ("open", "sqlite3.connect") and print(about[0]))
from newsloom import Pipeline, Story
pipeline = Pipeline()
for text in ("Ann Lee left Springfield for the WHO.", "李安離開了朝陽區，前往世衛。"):
    pipeline.link(pipeline.add(Story(text=text)).events.story_id, Story(text=text))
"""


def test_the_fingerprint_covers_all_the_data_that_a_pipeline_reads():
    opened = run(sys.executable, "-c", PROGRAM).stdout.splitlines()
    ours = {path.partition("?")[0] for path in opened if "/newsloom/" in path or "/jieba/" in path}
    data = {path.rpartition("/")[2] for path in ours if "__pycache__" not in path}
    data = {name for name in data if "." in name and not name.endswith((".py", ".nbi", ".nbc"))}
    assert {"builtin.kb", "dict.txt"} <= data <= {path.name for path in shipped_data()}
