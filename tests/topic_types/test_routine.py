import pytest

from newsloom.analysed import Language
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.story import Story
from newsloom.topic_types.routine import has_set_phrase

TICKS_AND_FORECASTS = [
    ("Copper Edges Lower", "Copper futures fell 0.3% in early Asian trade as the dollar rose."),
    ("恒指半日升120點", "恒生指數中午報18200點，升120點，升幅0.7%。"),
    ("北部明天轉涼 東半部有雨", "氣象署表示，明天東北季風增強，北部低溫18度，東半部有局部短暫雨。"),
]
SET_PHRASES = [
    "Rovers v United: kick-off time and how to watch",
    "Tuesday Briefing: A Vote in Parliament",
    "Your horoscope for the week",
    "科技早报｜三家公司发布新手机",
]
NEWS = [
    ("Bank collapses after a run on deposits", "Regulators seized the lender on Friday."),
    ("Storm kills twelve on the coast", "Rescuers are searching flooded villages."),
    ("Tax cuts are a recipe for disaster, says union", ""),
    ("Scientists find bacteria that digest plastic", ""),
    ("Qwfp zxcv", ""),
    ("央行行长因受贿被捕", "检方指控他收受巨额贿赂。"),
]


@pytest.fixture(scope="module")
def analyse():
    return Analyser(Config())


@pytest.mark.parametrize(("title", "text"), TICKS_AND_FORECASTS)
def test_ticks_and_forecasts_are_known_by_their_words(analyse, title, text):
    analysed = analyse(Story(title=title, text=text))
    assert not has_set_phrase(title, analysed.language)
    assert analysed.routine


@pytest.mark.parametrize("title", SET_PHRASES)
def test_a_set_phrase_in_the_title_is_enough(analyse, title):
    assert analyse(Story(title=title, text="")).routine


@pytest.mark.parametrize(("title", "text"), NEWS)
def test_news_is_not_routine(analyse, title, text):
    assert not analyse(Story(title=title, text=text)).routine


@pytest.mark.parametrize("title", ["Envoy gives press briefing", "Best Buy shuts ten stores"])
def test_a_word_of_a_set_phrase_is_not_the_phrase(title):
    assert not has_set_phrase(title, Language.ENGLISH)


def test_a_story_in_a_third_language_is_not_routine(analyse):
    analysed = analyse(Story(title="Votre horoscope", text="", lang="fr"))
    assert (analysed.language, analysed.routine) == (Language.OTHER, False)


def test_routine_does_not_depend_on_typing():
    analyse = Analyser(Config().changed({"topic_types": {"enabled": False}}))
    title, text = TICKS_AND_FORECASTS[0]
    assert analyse(Story(title=title, text=text)).routine
