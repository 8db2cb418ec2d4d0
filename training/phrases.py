"""Choose each Chinese word's English phrase: `python -m training.phrases CORPORA`.

The gloss table knows which senses the news uses, and the dictionary how to put them in order.
"""

import re

from Stemmer import Stemmer

from newsloom.arrays.gloss_table import PARTS, GlossTable
from newsloom.arrays.lines import join_lines, split_lines
from newsloom.arrays.tables import save_table
from newsloom.gloss.dictionary import cedict_entries, read_dictionary
from newsloom.gloss.phrases import PHRASES_FILE
from newsloom.gloss.translator import shipped_table

_MOST_WORDS = 4
# A word of a phrase must have this share of the main sense's weight to count in its favour.
_WORTH_A_WORD = 0.35

_stem = Stemmer("english").stemWords


def best_phrase(senses: dict[str, float], translations: list[str]) -> str:
    """The translation that best holds the senses; failing that, the main sense."""
    main = max(senses, key=senses.__getitem__)
    weights = dict(zip(_stem([sense.lower() for sense in senses]), senses.values(), strict=True))

    def fit(phrase: str) -> float:
        stems = _stem(phrase.lower().replace("-", " ").split())
        held = sum(weights.get(stem, 0) for stem in set(stems))
        return held / senses[main] - _WORTH_A_WORD * len(stems)

    phrases = [re.sub(r"^(?:to|the|an?) ", "", " ".join(one.split())) for one in translations]
    fitting = [one for one in phrases if len(one.split()) <= _MOST_WORDS]
    best = max(fitting, key=fit, default=main)
    return best if fit(best) > 0 else main


def main() -> None:
    table, dictionary = GlossTable.load(shipped_table("aligned")), read_dictionary(cedict_entries())
    english, lines, end = split_lines(table.english), [], 0
    for word, count in zip(split_lines(table.chinese), table.counts.tolist(), strict=True):
        rows, end = range(end, end + count), end + count
        if senses := {english[table.senses[row]]: table.weights[row] / PARTS for row in rows}:
            lines.append(f"{word}\t{best_phrase(senses, dictionary.get(word, []))}")
    save_table(PHRASES_FILE, lines=join_lines(sorted(lines)))


if __name__ == "__main__":
    main()
