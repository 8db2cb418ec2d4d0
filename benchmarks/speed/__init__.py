"""The speed of the library and of the commands that need no server."""

PARTS = {
    "throughput": "benchmarks.speed.throughput:beside_peer",
    "stages": "benchmarks.speed.throughput:stages",
    "readers": "benchmarks.speed.readers:formats",
    "startup": "benchmarks.speed.commands:startup",
    "commands": "benchmarks.speed.commands:features",
    "links": "benchmarks.speed.library:links",
    "notebook": "benchmarks.speed.library:notebook",
    "extremes": "benchmarks.speed.library:extremes",
    "growth": "benchmarks.speed.growth:tenfold",
    "window": "benchmarks.speed.growth:full_window",
    "snapshot": "benchmarks.speed.growth:snapshot",
}
