"""What the model's dictionaries say of the words of a search: above all, their glosses."""

import numpy as np

from newsloom.analysed import TERM_IDS, Kind, Language
from newsloom.arrays.gloss_table import PARTS, GlossTable
from newsloom.arrays.keys import keys_of, term_ids
from newsloom.arrays.lines import split_lines
from newsloom.config import Config
from newsloom.gloss.translator import Translator, shipped_table
from newsloom.story import Story
from newsloom.text.segmented import Segmented
from newsloom.text.segmenter import Segmenter
from newsloom.vectors.prior import rarities

# A Chinese word's main senses have this share of its first one's weight.
_MAIN_SENSE = 0.5
# English finds a Chinese word whose first sense it is, or for which it weighs this much.
_LIKELY = 0.5
# Of the Chinese words that have a sense, the commonest are sought.
_MOST_WORDS = 48
_MOST_TRANSLATIONS = 3


class Glossary:
    def __init__(self, config: Config) -> None:
        self._segmenter, self._translate = Segmenter(config), Translator(config)
        table = GlossTable.load(shipped_table(config.gloss.weights))
        if config.gloss.table:
            table = GlossTable.load(config.gloss.table).over(table)
        self._table = table
        self._chinese, self._english = split_lines(table.chinese), split_lines(table.english)
        self._proper_nouns = {word.lower() for word in self._english if not word.islower()}
        self._ends = table.counts.cumsum(dtype=np.int64)
        self._rarity = rarities(Language.CHINESE)[term_ids(keys_of(table.chinese))]

    def count_words(self, text: str) -> int:
        """Stop words aside."""
        return len(self._segment(text, "en").keys)

    def is_person(self, text: str) -> bool:
        """Whether the model would take all of a text for somebody's name."""
        names = self._segment(f"They met {text} there." if text.isascii() else text, "").names
        return any(name.text == text and name.kind == Kind.PERSON for name in names)

    def name_translations(self, word: str) -> list[str]:
        """A name of one word in the other language. "Cook" is not 厨师."""
        if word.isascii():
            return self.usual_chinese(word) if word.lower() in self._proper_nouns else []
        senses = self.english_for(word).get(word, {})
        return [one for one in senses if len(senses) == 1 and not one.islower()]

    def usual_chinese(self, word: str) -> list[str]:
        chinese = self.chinese_for(word)
        likely = [one for one in chinese if len(one) > 1 and chinese[one] >= _LIKELY]
        # The others are compounds, such as 地震局 beside 地震.
        plain = [one for one in likely if not any(part in one for part in set(likely) - {one})]
        return plain[:_MOST_TRANSLATIONS]

    def chinese_for(self, word: str) -> dict[str, float]:
        """The Chinese words that have this sense, the commonest first, and its weight in each."""
        keys, table = self._segment(word, "en").keys.tolist(), self._table
        if len(keys) != 1:
            return {}
        # A term id is short, and another word may share it.
        rows = [
            row
            for row in np.flatnonzero(table.terms == keys[0] % TERM_IDS).tolist()
            if self._segment(self._english[row], "en").keys.tolist() == keys
        ]
        senses = np.flatnonzero(np.isin(table.senses, rows, kind="sort"))
        words, weights = self._ends.searchsorted(senses, "right"), table.weights[senses] / PARTS
        is_first = senses == self._ends[words] - table.counts[words]
        chosen = np.flatnonzero(is_first | (weights >= _LIKELY))
        chosen = chosen[self._rarity[words[chosen]].argsort(kind="stable")[:_MOST_WORDS]]
        return {self._chinese[words[at]]: weights.item(at) for at in chosen}

    def english_for(self, text: str) -> dict[str, dict[str, float]]:
        """Each word of a Chinese text, with the share of each of its main senses."""
        segmented = self._segment(text, "zh")
        translated = self._translate(segmented)
        english, words = split_lines(translated.senses), {}
        for number, word in enumerate(split_lines(segmented.words)):
            own = np.flatnonzero(translated.sources == number)
            weights = translated.weights[own]
            main = own[weights >= _MAIN_SENSE * weights.max(initial=0)]
            senses = {english[at]: translated.weights.item(at) for at in main}
            words[word] = {one: weight / sum(senses.values()) for one, weight in senses.items()}
        return words

    def _segment(self, text: str, lang: str) -> Segmented:
        return self._segmenter(Story(title=text if text.strip() else ".", lang=lang))
