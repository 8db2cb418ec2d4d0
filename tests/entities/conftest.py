import json
import re

import pytest

from newsloom.analysed import Kind, Name
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.entities.importing import read_facts
from newsloom.entities.store import write
from newsloom.story import Story

MARK = re.compile(r"\[(person|place|organisation) (.+?)\]")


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


@pytest.fixture(scope="session")
def resolve():
    """Analyses a text in which the names are marked, as in `[place Lima]`, whatever the tagger."""
    marked = []
    analyser = Analyser(Config(), lambda _: marked)

    def analyse(text):
        marked[:] = [Name(name, Kind[kind.upper()]) for kind, name in MARK.findall(text)]
        return analyser(Story(text=MARK.sub(r"\2", text)))

    return analyse
