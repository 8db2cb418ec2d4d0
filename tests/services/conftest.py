import pytest

from tests.support.news import SAMPLE
from tests.support.stack import Stack


@pytest.fixture(scope="package")
def system(tmp_path_factory):
    """A system that holds the sample. Tests may add stories of their own, and stop nothing."""
    with Stack(tmp_path_factory.mktemp("system"), "--log-level", "debug") as stack:
        stack.feed(SAMPLE)
        yield stack
