import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.tools import extend_path

# The same examples on every run, and no verdict that depends on the machine's speed.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

extend_path()
# Each process would otherwise start a thread for every core, and the tests fill the cores anyway.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

# By folder, the fixture whose one running system serves the files that use it.
SHARED_SYSTEMS = {"services": "system", "gateway": "stack"}
# These start first, so that the quick tests fill the end of a parallel run.
SLOW_FOLDERS = ("gateway", "services", "faults", "docs", "packaging", "upgrade", "deploy")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than there are cores, since a test of the services mostly waits."""
    return min(2 * os.cpu_count(), 8)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """In a parallel run, one worker takes a whole file, or all the files that share a system."""
    if not hasattr(config, "workerinput"):
        return
    sharing = {
        item.path
        for item in items
        if SHARED_SYSTEMS.get(item.path.parent.name) in item.fixturenames
    }
    for item in items:
        folder = item.path.parent.name
        group = folder if item.path in sharing else f"{folder}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))
    rank = {folder: place for place, folder in enumerate(SLOW_FOLDERS)}
    items.sort(key=lambda item: rank.get(item.path.parent.name, len(rank)))
