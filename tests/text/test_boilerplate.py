import pytest

from newsloom.text.boilerplate import without_boilerplate

ENGLISH = "The ferry left at dawn.\nIt carried forty cars."
CHINESE = "渡轮清晨出发。\n船上有四十辆汽车。"


@pytest.mark.parametrize(
    ("before", "body", "after"),
    [
        ("By Ilse Varnhagen | June 3, 2025\n", ENGLISH, ""),
        ("2025-06-03T14:26:21Z\r\n\r\n", ENGLISH, ""),
        ("Tuesday, June 3, 2025 5:09 PM\n", ENGLISH, ""),
        ("The ferry in port. (Ann Lee/Coast Images)\n", ENGLISH, ""),
        ("", ENGLISH, "\nReporting by Ann Lee\nOur values: the Coast Wire code"),
        ("", ENGLISH, "\nAnn Lee contributed to this report."),
        ("", ENGLISH, " https://example.com/ferry?id=1"),
        ("2025年 6月 3日\n资料图片：港口。\n（海岸新闻网）", CHINESE, ""),
        ("Ann Lee\n/\nIlse Varnhagen\n2025年6月3日15:30 CST 更新\n", CHINESE, ""),
        ("周启铭（Zhou Qiming）\n海岸台记者\n20 分钟前\n图像来源，Coast Images\n", CHINESE, ""),
        ("海岸网消息（晚间新闻）：", CHINESE, "（編輯：周啟銘）1140603"),
        ("海岸社青石6月3日电（记者 周启铭）", CHINESE, "\n责任编辑：周启铭"),
    ],
)
def test_what_surrounds_a_story_goes(before, body, after):
    assert without_boilerplate("Ferry", before + body + after, "")[1] == body


def test_a_dateline_loses_its_agency_and_keeps_its_place():
    body = without_boilerplate("", "QUILLPORT (Coast Wire) - The ferry left.", "").body
    assert body.split() == ["QUILLPORT", "-", "The", "ferry", "left."]


@pytest.mark.parametrize(
    "body",
    [
        "By the end of May, the ferry was late.",
        "By Tuesday, the ferry had sunk with forty cars.",
        "The ferry sank.\nShares in its owner fell.",
        "The ferry sank.\nContact with the crew was lost at noon.",
        "The ferry sank.\nHigh winds contributed to this accident, police said.",
        "会议决定于6月3日电话通知各方。",
        "2025-06-03",
    ],
)
def test_the_story_itself_stays(body):
    assert without_boilerplate("", body, "")[1] == body


@pytest.mark.parametrize(
    ("title", "source", "expected"),
    [
        ("Storm shuts the port - Coast Wire", "Coast Wire", "Storm shuts the port"),
        ("Storm shuts the port - Coast Times", "", "Storm shuts the port"),
        ("Storm shuts the port | Weather | Coast News", "", "Storm shuts the port"),
        ("风暴迫使港口关闭_海岸新闻网", "", "风暴迫使港口关闭"),
        ("Port shuts - The Coast Morning Courier", "The Coast Morning Courier", "Port shuts"),
        ("Port shuts - Coast Post-Courier", "Coast Post-Courier", "Port shuts"),
        ("Storm shuts port - The Coast Morning Courier", "", "Storm shuts port"),
        ("Port Shuts - Quillport Morning Post", "", "Port Shuts"),
        ("港口关闭_青石湾海岸新闻网", "", "港口关闭"),
        ("In pictures - Tarn River Floods", "", None),
        ("Opinion | Bad News For Farmers", "", None),
        ("Storm shuts the port - and worse is to come", "", None),
        ("Storm Shuts The Port - Hundreds Stranded", "", None),
        ("风暴迫使港口关闭——数百人滞留", "", None),
    ],
)
def test_an_outlet_is_cut_from_a_title(title, source, expected):
    assert without_boilerplate(title, "", source)[0] == (expected or title)


@pytest.mark.parametrize("source", ["", "le courrier du port"])
def test_a_summary_that_repeats_the_headline_and_the_outlet_goes(source):
    title, body = "Port shuts - le courrier du port", "Port shuts le courrier du port"
    assert without_boilerplate(title, body, source)[:2] == ("Port shuts", "")
