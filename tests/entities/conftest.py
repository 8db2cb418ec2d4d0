import json

import pytest

from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.entities.importing import read_facts
from newsloom.entities.store import write


@pytest.fixture(scope="session")
def analyse():
    return Analyser(Config())


@pytest.fixture
def with_entities(tmp_path):
    """An analyser with these records as the user's knowledge base, and these settings."""

    def build(*records, **settings):
        if records:
            source = tmp_path / "entities.jsonl"
            source.write_text("\n".join(map(json.dumps, records)))
            write(tmp_path / "own.kb", read_facts([source]))
            settings["knowledge_bases"] = [tmp_path / "own.kb"]
        return Analyser(Config().changed({"entities": settings}))

    return build
