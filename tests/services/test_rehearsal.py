import pytest

from newsloom.config import PRESETS, Config
from newsloom.gloss.translator import Translator
from newsloom.vectors.vectorizer import Vectorizer
from newsloom_services.runtime import rehearsal


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_takes_the_made_up_input_that_a_service_starts_with(preset):
    config = Config.load(preset=preset)
    assert Translator(config)(rehearsal.segmented()).segmented.words
    assert len(Vectorizer(config)(rehearsal.translated()).vector.ids)
    rehearsal.rehearse_trackers(config, links=True)
