"""What a new release of numba must pass."""

import subprocess
import sys

PROGRAM = """
import sys
import numpy as np
from newsloom.arrays.compiled import compiled, copy_row, inlined, prefetch

@inlined
def step(table, source, target):
    prefetch(table[source])
    copy_row(table[target], table[source])

@compiled
def shifted(table):
    table = table.copy()
    for row in range(1, len(table)):
        step(table, row, row - 1)
    step(table, 0, 0)
    return table

print(shifted(np.array([(1, 2), (3, 4), (5, 6)], "i8,u1")).tolist())
print("loaded:", bool(shifted.stats.cache_hits), "compiler:", "numba.np.linalg" in sys.modules)
"""


def test_code_is_compiled_once_and_then_loaded_without_the_compiler(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    first, second = (
        subprocess.check_output([sys.executable, program], text=True).splitlines() for _ in range(2)
    )
    assert first == ["[(3, 4), (5, 6), (5, 6)]", "loaded: False compiler: True"]
    assert second == ["[(3, 4), (5, 6), (5, 6)]", "loaded: True compiler: False"]
