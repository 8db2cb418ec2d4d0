import pytest

from benchmarks.papers import verdict

BASELINE = {"first": 0.4, "second": 0.4, "third": 0.4}


@pytest.mark.parametrize(
    ("costs", "said"),
    [
        ((0.2, 0.2, 0.2), "gain appears. The cost is multiplied by 0.500 (in the paper, 0.800)"),
        ((0.2, 0.4, 0.4), "gain appears on some sets only"),
        ((0.38, 0.38, 0.38), "less than half of the paper's gain"),
        ((0.399, 0.399, 0.399), "gain does not appear"),
        ((0.1, 0.5, 0.5), "gain does not appear"),
        ((0.2, 0.2, 0.5), "lower on 2 of 3 rows, and higher on third"),
    ],
)
def test_a_verdict_follows_from_the_figures(costs, said):
    assert said in verdict("A change", dict(zip(BASELINE, costs, strict=True)), BASELINE, 0.8)
