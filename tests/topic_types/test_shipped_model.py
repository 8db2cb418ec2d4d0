import subprocess
import sys

import pytest

from newsloom.analysed import TOPIC_TYPES
from newsloom.analyser import Analyser
from newsloom.config import Config
from newsloom.story import Story

STORIES = {
    "elections": (
        "Voters go to the polls to elect a president, and the opposition candidate leads.",
        "选民今天投票选举总统，反对党候选人在大选中领先。",
    ),
    "scandals": (
        "The minister resigns over a bribery scandal as a corruption inquiry widens.",
        "部长因贿赂丑闻辞职，腐败调查继续扩大。",
    ),
    "legal": (
        "A court sentences the banker to ten years in prison after a jury convicts him of murder.",
        "法院裁定被告谋杀罪名成立，判处十年监禁。",
    ),
    "natural_disaster": (
        "A strong earthquake and floods destroy hundreds of homes on the island.",
        "强烈地震和洪水摧毁了岛上数百间房屋。",
    ),
    "accident": (
        "A bus collides with a truck and overturns, injuring twelve passengers.",
        "一辆客车与卡车相撞后翻车，事故造成十二名乘客受伤。",
    ),
    "violence": (
        "Militants attack an army base with rockets, killing nine soldiers.",
        "武装分子用火箭弹袭击军事基地，打死九名士兵。",
    ),
    "science": (
        "Scientists discover a distant planet with a new space telescope.",
        "科学家用新的太空望远镜发现一颗遥远的行星。",
    ),
    "finance": (
        "Shares fall after the central bank raises interest rates and profits shrink.",
        "央行加息后股市下跌，银行利润缩水。",
    ),
    "new_laws": (
        "Parliament passes a bill that bans plastic bags, and the law takes effect in May.",
        "议会通过一项禁止塑料袋的法案，新法律将于五月生效。",
    ),
    "sports": (
        "The home team wins the football championship final with a late goal.",
        "主队凭借最后的进球赢得足球联赛冠军。",
    ),
    "diplomacy": (
        "The two foreign ministers meet for talks on restoring diplomatic relations.",
        "两国外交部长举行会谈，讨论恢复外交关系。",
    ),
    "celebrity": (
        "The actress and singer wins an award for her new film.",
        "这位女演员兼歌手凭借新电影获奖。",
    ),
}


@pytest.fixture(scope="module")
def analyse():
    return Analyser(Config())


@pytest.mark.parametrize("name", TOPIC_TYPES)
def test_a_plain_story_has_its_type_in_both_languages(analyse, name):
    for text in STORIES[name]:
        types = analyse(Story(text=text)).types
        assert types[0][0] == name, text
        scores = [score for _, score in types]
        assert scores == sorted(scores, reverse=True)
        assert scores[-1] > 0


def test_a_story_may_have_no_type(analyse):
    assert analyse(Story(text="Qwfp zxcv.")).types == ()
    assert analyse(Story(text=STORIES["sports"][0], lang="fr")).types == ()


def test_typing_can_be_turned_off():
    analyse = Analyser(Config().changed({"topic_types": {"enabled": False}}))
    assert analyse(Story(text=STORIES["sports"][0])).types == ()


def test_typing_does_not_import_scikit_learn():
    script = """
import sys
from newsloom.analyser import Analyser, Config, Story
assert Analyser(Config())(Story(text="The team wins the football final.")).types
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
