"""From the names that the tagger found, to a story's distinct names and the kinds of its words."""

import numpy as np

from newsloom.analysed import MAX_NAME, Kind
from newsloom.arrays.compiled import Table, compiled, record_type
from newsloom.arrays.keys import EMPTY, entry_of, extend, extend_by_span, number_distinct
from newsloom.arrays.lines import SPACE, Codes, Indices, encode
from newsloom.text.characters import Char
from newsloom.text.chinese_names import NameCharacters
from newsloom.text.lexicon import Lexicon, Role
from newsloom.text.tagger import KINDS
from newsloom.text.tokens import TOKEN, Shape, Text, Tokens, describe

NAME = record_type(
    [("start", "i8"), ("end", "i8"), ("kind", "u1"), ("count", "u2"), ("credit", "?")]
)
Names = Table

_PERIOD, _HYPHEN, _OPEN, _CLOSE = map(ord, ".-()")
_LAST_ASCII = 127
_UNNAMED = tuple(map(ord, "男女妇嫌某姓"))
# The people of a place are no organisation: 丹麦民众.
_CROWDS = tuple(
    (ord(word[0]), ord(word[1])) for word in "民众 居民 市民 网友 网民 游客 人士 官员".split()
)
_PARTIES = tuple(map(ord, "dri"))
_REPORTER = tuple(map(ord, "记者"))
_REPORTS = tuple(map(ord, "报道")), tuple(map(ord, "报导"))
# A place in a photograph: 图右二, 前排左一.
_POSITIONS, _SIDES = encode("图前后排左右中起一二三四五"), tuple(map(ord, "左右"))
# The longest syllable of a given name, and the English words as short that a hyphen ties to a name.
_SYLLABLE = 5
_ATTACHED = encode(
    " aide ally and area born bound built era esque fan fed free held hit ian ish ist ite led less"
    " like made nod only or owned paid proof run set size sized style to type vs "
)
_VOTE = 1 << 20
# Plain integers, since compiled code cannot keep a member and a field in one variable.
_PERSON, _PLACE, _CONTENT = int(Kind.PERSON), int(Kind.PLACE), int(Kind.CONTENT)


@compiled
def across_hyphens(mentions: Indices, tokens: Tokens, plain: Codes) -> Indices:
    """A full name runs on in "Tsai Ing-wen" and "Ann Ocasio-Cortez", but not in "Joe Biden-led"."""
    kept = np.ones(len(mentions), np.bool_)
    after = 0
    for at in range(len(mentions)):
        start, end = mentions[at, 0], mentions[at, 1]
        while after < len(tokens) and tokens[after].start < end:
            after += 1
        if after == len(tokens) or mentions[at, 2] != _PERSON:
            continue
        token = tokens[after]
        if token.gap != Char.HYPHEN or token.start > end + 1 or SPACE not in plain[start:end]:
            continue
        if at + 1 < len(mentions) and mentions[at + 1, 0] == token.start:
            joins = mentions[at + 1, 1] == token.end and mentions[at + 1, 2] == _PERSON
            kept[at + 1] = not joins
        else:
            short = token.shape == Shape.LOWER and token.end - token.start <= _SYLLABLE
            joins = short and not _is_attached(token.spelling)
        if joins:
            mentions[at, 1] = token.end
    return mentions[kept]


@compiled
def _is_attached(spelling: np.uint64) -> bool:
    key = EMPTY
    for code in _ATTACHED:
        if code == SPACE and key == spelling:
            return True
        key = EMPTY if code == SPACE else extend(key, code)
    return False


@compiled
def presentable(mentions: Indices, plain: Codes) -> Indices:
    """Without one-character names, people left unnamed (李男), positions and halves of names."""
    kept = np.empty(len(mentions), np.bool_)
    for at in range(len(mentions)):
        start, end, depth = mentions[at, 0], mentions[at, 1], 0
        sided, position = False, True
        for place in range(start, end):
            depth += int(plain[place] == _OPEN) - int(plain[place] == _CLOSE)
            sided |= plain[place] in _SIDES
            position = position and plain[place] in _POSITIONS
        unnamed = end == start + 2 and plain[end - 1] in _UNNAMED
        abbreviated = end == start + 1 and plain[start] > _LAST_ASCII
        # The exchange in a ticker: (600519.SH), (AAPL.US).
        suffix = start > 0 and plain[start - 1] == _PERIOD and end <= start + 2
        ticker = suffix and end < len(plain) and plain[end] == _CLOSE
        # A legislator's party: R-Ohio.
        letter = end == start + 1 and end < len(plain) and plain[end] == _HYPHEN
        party = letter and plain[start] in _PARTIES
        crowd = end > start + 1 and (plain[end - 2], plain[end - 1]) in _CROWDS
        junk = depth or unnamed or abbreviated or (sided and position) or ticker or party or crowd
        kept[at] = not junk and end - start < MAX_NAME
    return mentions[kept]


@compiled
def without_severed(mentions: Indices, tokens: Tokens, story_length: int) -> Indices:
    """A summary that is cut off in mid-word, after whole sentences, may end in "Dow J"."""
    kept = np.ones(len(mentions), np.bool_)
    for token in tokens[::-1]:
        if token.end <= story_length:
            piece = token.role == Role.UNKNOWN or token.end == token.start + 1
            if (
                token.end == story_length
                and token.sentence > 2
                and token.shape > Shape.HAN
                and piece
            ):
                kept = mentions[:, 1] != story_length
            break
    return mentions[kept]


@compiled
def agree_on_kinds(mentions: Indices, text: Text) -> Indices:
    """Give all mentions of a name its commonest kind. Returns the number of each one's name."""
    plain, classes, _ = text
    count = len(mentions)
    # The key of each name, and then of each name's last word.
    keys = np.empty(2 * count, np.uint64)
    for at in range(count):
        whole = last = EMPTY
        for place in range(mentions[at, 0], mentions[at, 1]):
            if classes[place] >= Char.HAN:
                whole, last = extend(whole, plain[place]), extend(last, plain[place])
            elif classes[place] == Char.SPACE or classes[place] == Char.INTERPUNCT:
                last = EMPTY
        keys[at], keys[count + at] = whole, last
    numbers, firsts = number_distinct(keys)
    votes = np.zeros((len(firsts), KINDS), np.int64)
    for at in range(count):
        # A tie goes to the later mention, since a headline says least.
        votes[numbers[at], mentions[at, 2]] += _VOTE + at
        # "Jordan" follows "Michael Jordan".
        if mentions[at, 2] == _PERSON and numbers[count + at] != numbers[at]:
            votes[numbers[count + at], _PERSON] += 4 * _VOTE
    for at in range(count):
        mentions[at, 2] = votes[numbers[at]].argmax()
    return numbers[:count]


@compiled
def cut_at_names(
    tokens: Tokens, mentions: Indices, plain: Codes, lexicon: Lexicon, characters: NameCharacters
) -> Tokens:
    """Make one word of a name that the dictionary lacks: 赵|立|坚, 泽|连斯基, and 向何|鸿燊 too."""
    entries, foreign = lexicon.entries, characters.foreign
    starts = np.zeros(len(plain) + 1, np.bool_)
    for token in tokens:
        starts[token.start] = True
    for at in range(len(mentions)):
        start, end = mentions[at, 0], mentions[at, 1]
        person = mentions[at, 2] == _PERSON
        # Other names stay word by word, but for the pieces of a transliteration.
        last = start
        while last < end and (person or foreign[min(plain[last], len(foreign) - 1)]):
            last += 1
        while not (last == end or starts[last]):
            last -= 1
        starts[start + 1 : last] = False
        starts[start] |= person
        starts[end] |= person
    words, count = np.empty(len(tokens) + 2 * len(mentions), TOKEN), 0
    for token in tokens:
        start = token.start
        chinese = token.shape == Shape.HAN
        for end in range(start + 1 if chinese else token.end, token.end + 1):
            if end < token.end and not starts[end]:
                continue
            adjoins = count > 0 and words[count - 1].shape == Shape.HAN
            joins = chinese and adjoins and not starts[start] and words[count - 1].end == start
            if not joins:
                words[count] = token
                words[count].start = start
                count += 1
            word = words[count - 1]
            word.end = end
            if word.start != token.start or end != token.end:
                word.spelling = extend_by_span(EMPTY, plain, word.start, end)
                describe(word, entry_of(entries, word.spelling))
            start = end
    return words[:count]


@compiled
def mark_kinds(tokens: Tokens, mentions: Indices) -> None:
    """Words take their name's kind, and lose their own outside a name."""
    at = 0
    for token in tokens:
        while at < len(mentions) and mentions[at, 1] <= token.start:
            at += 1
        if at < len(mentions) and mentions[at, 0] < token.end:
            # Wuhan is a place even in Wuhan University.
            if mentions[at, 2] != Kind.ORGANISATION or token.kind != _PLACE:
                token.kind = token.kind if token.kind == Kind.NUMBER else mentions[at, 2]
        elif token.kind < _CONTENT and token.role != Role.DEMONYM:
            token.kind = _CONTENT


@compiled
def ranked_names(
    tokens: Tokens, mentions: Indices, numbers: Indices, plain: Codes, story_length: int
) -> Names:
    """Those mentioned early and often come first. What lies past `story_length` is credits."""
    names = np.zeros(len(mentions), NAME)
    obscurity = np.zeros(len(mentions))
    credited = np.zeros(len(mentions), np.bool_)
    for at, number in enumerate(numbers):
        credited[number] = mentions[at, 1] > story_length
    last = 0
    for at, number in enumerate(numbers):
        start, end, name = mentions[at, 0], mentions[at, 1], names[number]
        while tokens[last].end < end:
            last += 1
        following = plain[min(end, len(plain) - 1)], plain[min(end + 1, len(plain) - 1)]
        # An outlet is no subject of a story that cites its report, or where its reporter is told.
        cited = following in _REPORTS and mentions[at, 2] == Kind.ORGANISATION
        credit = end > story_length or cited or (following == _REPORTER and credited[number])
        if credit and name.count:
            continue
        if not name.count or name.credit:
            dotted = tokens[last].abbreviation and end < len(plain) and plain[end] == _PERIOD
            name.start, name.end = start, end + int(dotted)
            name.kind, name.credit = mentions[at, 2], credit
        name.count = min(int(name.count) + 1, 65535)
        obscurity[number] -= 0.5 if credit else 1 + 4 / (1 + int(tokens[last].sentence))
    return names[np.argsort(obscurity, kind="mergesort")[: np.count_nonzero(obscurity)]]
