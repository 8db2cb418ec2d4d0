import pytest

from newsloom.config import PRESETS, Config
from newsloom.gloss.translator import Translator
from newsloom.vectors.vectorizer import Vectorizer
from newsloom_services.runtime import warm_up as warm_up


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_takes_the_made_up_input_that_a_service_starts_with(preset):
    config = Config.load(preset=preset)
    assert Translator(config)(warm_up.segmented()).segmented.words
    assert len(Vectorizer(config)(warm_up.translated()).vector.ids)
    warm_up.warm_up_trackers(config, links=True)
