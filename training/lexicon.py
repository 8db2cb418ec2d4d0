"""Build the segmenter's lexicon. It needs the table of characters and the knowledge base."""

import sys
from itertools import chain
from pathlib import Path

import numpy as np

from newsloom.arrays.lines import join_lines
from newsloom.arrays.tables import save_table
from newsloom.text.chinese_names import NAME_CHARACTERS_FILE
from newsloom.text.lexicon import LEXICON_FILE, TRAITS
from training.background import background, sentence_pairs
from training.chinese_words import chinese_entries
from training.english_words import english_entries
from training.sounds import transliterations

# The start of every story shows more of the language than the whole of a few.
_READ = 3000


def main(corpora: Path) -> None:
    chinese, english = zip(*sentence_pairs(corpora), strict=True)
    entries, characters = chinese_entries(
        chain(chinese, (story.text[:_READ] for story in background(corpora, "zh"))),
        transliterations(corpora),
    )
    entries |= english_entries(
        chain(english, (story.text[:_READ] for story in background(corpora, "en")))
    )
    # Common words lie together, where they stay in the processor's cache.
    spellings = sorted(entries, key=lambda word: (entries[word].rarity // 40, word))
    rows = [entries[word] for word in spellings]
    changed = np.array([entries[word].normal_form != word for word in spellings])
    values = np.array([entry.value for entry in rows], np.float64)
    save_table(
        LEXICON_FILE,
        spellings=join_lines(spellings),
        changed=changed,
        normal_forms=join_lines(rows[at].normal_form for at in np.flatnonzero(changed)),
        valued=values > 0,
        values=values[values > 0],
        **{name: np.array([getattr(entry, name) for entry in rows], form) for name, form in TRAITS},
    )
    parts = {part: getattr(characters, part) for part in ("surname", "given", "foreign")}
    save_table(NAME_CHARACTERS_FILE, **parts)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
