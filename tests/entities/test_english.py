import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.entities.originals import gives_originals
from newsloom.story import Story


def first_label(resolve, text):
    return resolve(text).names[0].label


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("[person 陈家豪]今天在[place 北京]发表讲话。", "Chen Jiahao"),
        ("[person 陳家豪]今天在[place 台北]發表談話。", "Chen Chia-hao"),
        ("[person 陳家豪]今日在[place 香港]發表講話。", "Chan Ka-ho"),
        ("[person 山本健太]今天在[place 东京]发表讲话。", "Kenta Yamamoto"),
        ("[person 金民俊]今天在[place 首尔]发表讲话。", "Kim Min-joon"),
        ("[person 安娜·彼得森]今天发表讲话。", "Anna Peterson"),
        ("[person 维多利亚·斯塔默]今天发表讲话。", "Victoria Starmer"),
    ],
)
def test_a_person_is_spelt_as_at_home(resolve, text, label):
    assert first_label(resolve, text) == label


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("organisation 秘鲁国防部", "Peruvian Defense Ministry"),
        ("organisation 洛阳大学", "Luoyang University"),
        ("organisation 智利驻挪威大使馆", "Chilean Embassy in Norway"),
        ("organisation 希腊消费者保护协会", "Greek Consumer Protection Association"),
        ("organisation 维若科技", "Weiruo Technology"),
        ("place 利马机场", "Lima Airport"),
    ],
)
def test_a_name_is_composed_of_its_parts(resolve, name, label):
    assert first_label(resolve, f"记者今天从[{name}]获悉了这个消息。") == label


@pytest.mark.parametrize(
    "name", ["organisation 蓝色棚屋", "person 爱笑的猫", "organisation 維若劇團"]
)
def test_no_english_is_better_than_a_guess(resolve, name):
    assert first_label(resolve, f"[{name}]今天道歉。") == ""


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("商人[person 奎尔费瑟]（Marta Quillfeather）今天出庭。", "Marta Quillfeather"),
        ("眾議員[person 蓋茲](Matt Gaetz)今天辭職。", "Matt Gaetz"),
        ("[organisation 世界卫生组织]（WHO）今天开会。", "World Health Organization"),
        ("[organisation 蓝色棚屋]（HLMN.US）今天上市。", ""),
        ("[person 陈家豪]（CEO）今天辞职。", "Chen Jiahao"),
    ],
)
def test_the_original_in_brackets_is_used(resolve, text, label):
    assert first_label(resolve, text) == label


def test_a_text_with_no_original_need_not_travel():
    assert gives_originals("商人奎尔费瑟（Marta Quillfeather）今天出庭。")
    assert not gives_originals("商人奎尔费瑟（右）今天出庭。")


def test_a_names_english_meets_an_english_story(resolve, analyse):
    (term,) = analyse(Story(text="Quillfeather")).vector.ids
    assert term in resolve("商人[person 奎尔费瑟]（Marta Quillfeather）出庭。").vector.ids
    (term,) = analyse(Story(text="Tsai")).vector.ids
    assert term in resolve("[person 蔡家豪]今天在[place 台北]發表談話。").vector.ids


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.sampled_from(["person", "place", "organisation"]),
    st.text("陳金山本斯·-市驻大使馆路公司国美A1𠮷", min_size=1, max_size=8),
)
def test_any_name_leaves_a_well_formed_analysis(resolve, kind, name):
    analysed = resolve(f"今天[{kind} {name}]发表了讲话。")
    ids = analysed.vector.ids.tolist()
    assert ids == sorted(set(ids))
    assert all(found.label == found.label.strip() for found in analysed.names)
