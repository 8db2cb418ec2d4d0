"""`python -m benchmarks.speed CORPORA [PART...]`."""

from benchmarks.parts import run_parts
from benchmarks.speed import PARTS

if __name__ == "__main__":
    run_parts("python -m benchmarks.speed", PARTS)
