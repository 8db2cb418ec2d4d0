"""A collection goes on after `pin` gives it another configuration."""

from tests.support.news import SAMPLE
from tests.support.stack import Stack
from tests.support.upgrades import RETOLD


def test_a_window_too_small_for_the_examples_of_a_tracked_topic(tmp_path):
    config = tmp_path / "small.toml"
    config.write_text("[stream]\nwindow = 16\n")
    with Stack(tmp_path) as stack:
        client = stack.client
        stack.feed(SAMPLE)
        client.track("ferry", ["en-08", "en-34"])
        before = {story.id: (story.event, story.topic) for story in client.stories()}
        stack.stop()

        stack.cli("pin", "--data", stack.data, "--config", config)
        stack.options += ["--config", config]
        stack.start()
        assert client.wait()
        assert {story.id: (story.event, story.topic) for story in client.stories()} == before
        stack.feed([RETOLD])
        assert [story.id for story in client.stories(tracked="ferry") if story.tracked] == [
            RETOLD.id
        ]
        assert "a process ended" not in stack.output.read_text()
