"""Whether two stories' places agree: Luzon is in the Philippines, and Chile is not in Japan."""

from newsloom.arrays.compiled import Record, compiled
from newsloom.model.signals import AGAINST, FOR, Signals
from newsloom.store.graph import COUNTRY, OWN, PLACES, REGION

PLACES_AGREE = Signals(
    same_town=FOR,
    same_region=FOR,
    same_country=FOR,
    # Both name a place below a country, and none of those is or holds one of the other's.
    other_town=AGAINST,
    other_country=AGAINST,
    # How many of the two have their main country nowhere in the other, which does name one.
    other_main_country=AGAINST,
)


@compiled
def measure_places(a: Record, b: Record, out: Record) -> None:
    of_a, of_b = a.places, b.places
    if not (of_a[0, OWN] and of_b[0, OWN]):
        return
    towns = holds = main_a = main_b = False
    for i in range(PLACES):
        for j in range(PLACES):
            one, other = of_a[i], of_b[j]
            if one[COUNTRY] and one[COUNTRY] == other[COUNTRY]:
                out.same_country, main_a, main_b = 1, main_a or i == 0, main_b or j == 0
            if one[REGION] and other[REGION]:
                towns = True
                out.same_town = max(out.same_town, one[OWN] == other[OWN])
                if one[REGION] == other[REGION]:
                    out.same_region = 1
                    holds |= one[OWN] == one[REGION] or other[OWN] == other[REGION]
    out.other_town = towns and not (out.same_town or holds)
    out.other_country, out.other_main_country = 1 - out.same_country, 2 - main_a - main_b
