import re

import pytest

from newsloom import Config
from newsloom.errors import InvalidConfigError
from tests.support.tools import ROOT


def keys(table, prefix=""):
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from keys(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


DEFAULTS = dict(keys(Config().to_dict()))
NUMBERS = [key for key, value in DEFAULTS.items() if type(value) in (int, float)]


@pytest.fixture
def load(tmp_path):
    def read(text):
        (tmp_path / "my.toml").write_text(text)
        return Config.load(tmp_path / "my.toml")

    return read


@pytest.mark.parametrize("value", ["nan", "inf", "-1"])
def test_no_number_may_be_impossible(load, value):
    for key in NUMBERS:
        with pytest.raises(InvalidConfigError, match=re.escape(key)):
            load(f"{key} = {value}")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("events.huang.weights = { people = 0.7, places = 0.7 }", "more than 1.*huang.weights"),
        (
            "links.huang.weights.sports = { people = 0.6, places = 0.6 }",
            "more than 1.*huang.weights",
        ),
        ("links.huang.weights.sport = { people = 0.1 }", "`sport`"),
        ("links.huang.weight_set = 3", "links.huang.weight_set"),
        ('links.zhao.restrictions = ["case"]', "'case'.*links.zhao.restrictions"),
        ("links.zhao.location = 0", "links.zhao.location"),
        ("links.stajner = { words = 0, entities = 0, keywords = 0, topics = 0 }", "all 0"),
        ('topics.huang.background = ["lost.jsonl"]', "lost.jsonl.*topics.huang.background"),
        ("links.zhao.windw = 3", "`windw`.*links.zhao"),
    ],
)
def test_a_fault_is_refused_by_name(load, text, named):
    with pytest.raises(InvalidConfigError, match=named):
        load(text)


def test_the_manual_lists_every_key_with_its_default(load):
    documented, section = {}, ""
    for line in (ROOT / "docs/configuration.md").read_text("utf-8").splitlines():
        if heading := re.fullmatch(r"#+ `\[(.+)\]`", line):
            section = heading[1]
        elif section and (row := re.match(r"\| `([\w.]+)` \| (?:`(.+?)`|none) \|", line)):
            documented[f"{section}.{row[1]}"] = row[2]
    assert documented.keys() == DEFAULTS.keys()
    for key, default in documented.items():
        assert load(f"{key} = {default}") == Config() if default else DEFAULTS[key] is None, key
