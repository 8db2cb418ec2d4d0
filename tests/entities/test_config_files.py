import pytest

from newsloom.config import Config
from newsloom.errors import InvalidConfigError


def config_naming(folder, name, content):
    folder.mkdir()
    (folder / name).write_text(content)
    (folder / "newsloom.toml").write_text(f'[entities]\nknowledge_bases = ["{name}"]')
    return Config.load(folder / "newsloom.toml")


def test_a_path_starts_from_the_folder_of_the_config(tmp_path):
    config = config_naming(tmp_path / "a", "one.kb", "x")
    assert config.entities.knowledge_bases == (tmp_path / "a" / "one.kb",)
    assert config.changed({}) == config


def test_a_file_counts_in_the_fingerprint_by_content(tmp_path):
    original = config_naming(tmp_path / "a", "one.kb", "x").fingerprint()
    assert config_naming(tmp_path / "b", "two.kb", "x").fingerprint() == original
    assert config_naming(tmp_path / "c", "one.kb", "y").fingerprint() != original


@pytest.mark.parametrize("value", ["missing.npz", "", 3])
def test_a_bad_path_is_refused_by_the_name_of_its_setting(value):
    with pytest.raises(InvalidConfigError, match=r"topic_types\.model"):
        Config().changed({"topic_types": {"model": value}})
