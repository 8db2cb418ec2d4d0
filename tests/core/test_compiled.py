"""Compiled code loads without the compiler, and runs as plain Python for a debugger."""

import json
import os
import sys

import pytest

from tests.support.tools import ROOT, run

PROGRAM = """
import json
from newsloom import Pipeline
from newsloom.decisions import Delete, Track
from tests.support.news import SAMPLE

pipeline, stories = Pipeline(), SAMPLE[:6]
pipeline.add(stories[0])
pipeline.edit(Track("storm", (stories[0].id,)))
updates = [pipeline.add(story) for story in stories[1:]]
pipeline.edit(Delete(stories[2].id))
links = [pipeline.link(stories[0].id, stories[1].id), pipeline.link(stories[0], stories[3])]
print(json.dumps({
    "terms": [update.events.analysed.vector.ids.tolist() for update in updates],
    "names": [repr(update.events.analysed.names) for update in updates],
    "groups": [(update.topics.event, update.topics.topic) for update in updates],
    "scores": [link.score for link in links],
}))
"""


def test_the_core_gives_the_same_results_without_the_compiler():
    compiled, plain = (
        json.loads(
            run(
                sys.executable, "-c", PROGRAM, env=os.environ | {"NUMBA_DISABLE_JIT": off}, cwd=ROOT
            ).stdout
        )
        for off in "01"
    )
    assert plain.pop("scores") == pytest.approx(compiled.pop("scores"), abs=1e-4)
    assert plain == compiled


def test_cached_code_loads_without_the_compiler():
    program = """
import sys
from newsloom import Pipeline
from tests.support.news import SAMPLE

list(map(Pipeline().analyser, SAMPLE))
print("numba.np.arraymath" in sys.modules)
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "0"}
    # The first run fills the cache.
    outputs = [run(sys.executable, "-c", program, env=environment, cwd=ROOT).stdout for _ in "12"]
    assert outputs[1].strip() == "False"
