from newsloom import Story
from tests.support.stack import Stack


def test_the_services_find_an_alias_in_the_text(tmp_path):
    config = tmp_path / "aliases.toml"
    config.write_text('[entities.aliases]\n"Verrow Holdings" = ["verrowco"]\n')
    with Stack(tmp_path / "system", "--config", config) as stack:
        stack.feed([Story(id="a", title="Markets", text="shares of verrowco fell")])
        assert "Verrow Holdings" in repr(stack.client.story("a"))


def test_the_services_read_an_original_in_brackets(tmp_path):
    story = Story(id="a", title="商人出庭", text="法官说，奎尔费瑟（Marta Quillfeather）有罪。")
    with Stack(tmp_path / "system") as stack:
        stack.feed([story])
        assert stack.client.story("a").people == ["Marta Quillfeather"]
