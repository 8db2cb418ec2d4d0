import pytest

from tests.support.terms import segmented, senses, vector, words

OTHERS = [
    "Le port ferme après la tempête",
    "Sturm legt Hafen lahm",
    "El temporal obliga a cerrar el puerto",
    "Badai menutup pelabuhan utama",
    "台風で港が閉鎖された",
    "태풍으로 항구 폐쇄",
    "Шторм закрыл порт",
    "العاصفة تغلق الميناء",
]


@pytest.mark.parametrize(
    ("headline", "language"),
    [
        ("Storm shuts port", "en"),
        ("Varnhagen wins", "en"),
        ("STORM SHUTS PORT", "en"),
        ("Macron, Merkel meet in Berlin", "en"),
        ("Rio de Janeiro bans fireworks", "en"),
        ("The sign on the old harbour gate reads 港", "en"),
        ("港口关闭", "zh"),
        ("颱風襲港", "zh"),
        ("Apple发布iPhone 12 Pro", "zh"),
        *((headline, "other") for headline in OTHERS),
    ],
)
def test_a_headline_is_enough(headline, language):
    assert segmented(title=headline).language == language


@pytest.mark.parametrize(
    ("tag", "language"),
    [("zh-TW", "zh"), ("ZH_hans", "zh"), ("en-US", "en"), ("fr", "other"), ("und", "en")],
)
def test_a_given_language_is_believed(tag, language):
    assert segmented("Storm shuts port", lang=tag).language == language


@pytest.mark.parametrize("headline", OTHERS)
def test_a_third_language_has_terms_but_no_gloss(headline):
    assert len(vector(title=headline).ids) >= 3
    assert senses(headline) == {}


@pytest.mark.parametrize(
    ("headline", "content"),
    [
        ("Le port de la ville fermé pour les navires", {"port", "ville", "fermé", "navires"}),
        ("В порту и на складе пожар", {"порту", "складе", "пожар"}),
        ("台風で港が閉鎖されました", {"台風", "港", "閉鎖"}),
    ],
)
def test_a_third_languages_function_words_are_no_terms(headline, content):
    assert set(words(title=headline)) == content
