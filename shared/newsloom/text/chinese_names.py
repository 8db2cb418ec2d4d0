"""Chinese names that no dictionary has, which the segmenter leaves in pieces: 泽|连斯基, 赵|立|坚.

Pieces are joined when their characters are likelier as one name than as those separate words.
Likelihoods are rarities, as in the lexicon: minus the logarithm, in tenths.
"""

from newsloom.analysed import Kind
from newsloom.compiled import compiled
from newsloom.text.characters import Char
from newsloom.text.keys import EMPTY, extend_by_span
from newsloom.text.lexicon import NameCharacters, Role
from newsloom.text.lines import Codes
from newsloom.text.tokens import Shape, Tokens

# The rarity of meeting a new name at all, by its length in characters.
_NEW_CHINESE_NAME = (0, 0, 80, 68)
_NEW_FOREIGN_NAME = (0, 0, 100, 80, 80, 84, 90, 96, 102)


@compiled
def join_unknown_names(tokens: Tokens, plain: Codes, characters: NameCharacters) -> Tokens:
    kept = first = 0
    gain, following = _best_name(tokens, 0, plain, characters)
    while first < len(tokens):
        token = tokens[first]
        next_gain, next_following = _best_name(tokens, first + 1, plain, characters)
        if gain > 0 and (gain >= next_gain or following == first + 1):
            token["end"] = tokens[following - 1]["end"]
            token["key"] = extend_by_span(EMPTY, plain, token["start"], token["end"])
            token["role"], token["kind"] = Role.UNKNOWN, Kind.PERSON
            first = following
            gain, following = _best_name(tokens, first, plain, characters)
        else:
            first, gain, following = first + 1, next_gain, next_following
        tokens[kept] = token
        kept += 1
    return tokens[:kept]


@compiled
def _best_name(
    tokens: Tokens, first: int, plain: Codes, characters: NameCharacters
) -> tuple[int, int]:
    """How much the likeliest name from this token on gains, and the token after it."""
    surname, given, foreign = characters
    best, following = 0, first + 1
    as_words = as_chinese = as_foreign = length = 0
    for at in range(first, len(tokens)):
        token = tokens[at]
        if token["shape"] != Shape.HAN or (at > first and token["gap"] != Char.NONE):
            break
        as_words += token["rarity"]
        for place in range(token["start"], token["end"]):
            code = min(plain[place], len(foreign) - 1)
            as_chinese += (given[code] if length else surname[code]) or 1000
            as_foreign += foreign[code] or 1000
            length += 1
        if length >= len(_NEW_FOREIGN_NAME) or min(as_chinese, as_foreign) >= 1000:
            break
        if at == first:
            continue
        as_name = as_foreign + _NEW_FOREIGN_NAME[length]
        if length < len(_NEW_CHINESE_NAME):
            as_name = min(as_name, as_chinese + _NEW_CHINESE_NAME[length])
        if as_words - as_name > best:
            best, following = as_words - as_name, at + 1
    return best, following
