"""`python -m benchmarks CORPORA [PART...]`: every speed figure, beside its target."""

from benchmarks import speed
from benchmarks.parts import run_parts

PARTS = speed.PARTS | {
    "services": "benchmarks.services:report",
    "features": "benchmarks.features:report",
    "bus": "benchmarks.bus:report",
    "deletion": "benchmarks.erasure:deletion",
    "cluster": "benchmarks.erasure:cluster",
    "retention": "benchmarks.erasure:retention",
    "memory": "benchmarks.million:bytes_an_item",
    "million": "benchmarks.million:report",
}

if __name__ == "__main__":
    run_parts("python -m benchmarks", PARTS)
