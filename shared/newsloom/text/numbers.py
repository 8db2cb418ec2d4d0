"""Numbers and dates, by value: 十万, 10万 and 100,000 are one term, as are 5月25日 and May 25."""

import numpy as np

from newsloom.analysed import Kind
from newsloom.arrays.compiled import compiled, inlined
from newsloom.arrays.keys import EMPTY, extend
from newsloom.arrays.lines import Codes
from newsloom.text.characters import Char
from newsloom.text.lexicon import Role
from newsloom.text.tokens import Shape, Token, Tokens, numeral_value

_ZERO, _PERIOD, _COMMA, _SLASH = map(ord, "0.,/")
_ONE, _MONTH, _DAY, _DAY_IN_SPEECH = map(ord, "一月日号")
_LARGEST = 1e15
_LONGEST = 12
_MAY = 5


@compiled
def join_numbers(tokens: Tokens, plain: Codes) -> Tokens:
    """Make one token of each number, keyed by its decimal form."""
    kept = first = 0
    while first < len(tokens):
        token, following = tokens[first], first + 1
        if _is_numeral(token, plain):
            following, value = _read_number(tokens, first, plain)
            token.end, token.value = tokens[following - 1].end, value
            # 一 is mostly the indefinite article, and a lone 万 or "million" is no amount.
            vague = following == first + 1 and (token.role == Role.SCALE or _is(token, plain, _ONE))
            token.role = Role.STOP if vague else Role.NUMBER
            token.kind = Kind.NUMBER
            if 0 <= value < _LARGEST:
                token.key = _decimal_key(EMPTY, value)
        tokens[kept] = token
        kept, first = kept + 1, following
    return tokens[:kept]


@inlined
def _is(token: Token, plain: Codes, character: int) -> bool:
    return bool(token.end == token.start + 1 and plain[token.start] == character)


@inlined
def _is_numeral(token: Token, plain: Codes) -> bool:
    if token.shape != Shape.HAN:
        named = token.role == Role.NUMBER or token.role == Role.SCALE
        return bool(named or token.shape == Shape.DIGITS)
    if token.role == Role.STOP:  # 万一, "in case"
        return False
    at = token.start
    while at < token.end and numeral_value(plain[at]) >= 0:
        at += 1
    return bool(at == token.end)


@compiled
def _read_number(tokens: Tokens, first: int, plain: Codes) -> tuple[int, float]:
    """The token after the number that starts at `first`, and its value; -1 if it has none."""
    total = section = digits = 0.0
    at, scaled = first, False
    while at < min(len(tokens), first + _LONGEST):
        token = tokens[at]
        if at > first and not _continues(tokens[at - 1], token, plain, digits, scaled):
            break
        for place in range(token.end - token.start if token.shape == Shape.HAN else 1):
            if token.shape == Shape.HAN:
                value = float(numeral_value(plain[token.start + place]))
                scaled = value >= 10
            elif token.shape == Shape.DIGITS:
                value, scaled = _digits_value(token, plain), False
            else:
                value, scaled = token.value, token.role == Role.SCALE
            if not scaled:
                # 二〇二〇 is read digit by digit, and twenty-five by adding.
                digits = digits * (10 if token.shape == Shape.HAN else 1) + value
            elif value < (10**4 if token.shape == Shape.HAN else 1000):
                section, digits = section + (digits or 1) * value, 0.0
            elif total < value:
                total, section, digits = ((total + section + digits) or 1) * value, 0.0, 0.0
            else:
                total, section, digits = total + (section + digits) * value, 0.0, 0.0
        at += 1
    return at, total + section + digits


@compiled
def _continues(previous: Token, token: Token, plain: Codes, digits: float, scaled: bool) -> bool:
    if token.gap > Char.HYPHEN or digits < 0:
        return False
    if token.shape == Shape.HAN:
        scale = numeral_value(plain[token.start]) >= 10
        return _is_numeral(token, plain) and (scale or previous.shape == Shape.HAN)
    if token.shape == Shape.DIGITS:  # 1万2000
        return bool(scaled and previous.shape == Shape.HAN and token.gap == Char.NONE)
    if token.role == Role.NUMBER:
        tens = digits >= 20 and digits % 10 == 0 and token.value < 10
        return bool(previous.shape >= Shape.LOWER and (scaled or tens))
    return bool(token.role == Role.SCALE)


@compiled
def _digits_value(token: Token, plain: Codes) -> float:
    value, divisor = 0.0, 0.0
    for at in range(token.start, token.end):
        digit = int(plain[at]) - _ZERO
        if 0 <= digit <= 9:
            value, divisor = value * 10 + digit, divisor * 10
        elif plain[at] == _PERIOD and not divisor:
            divisor = 1.0
        elif plain[at] != _COMMA:
            return -1.0
    return value / (divisor or 1)


@compiled
def _decimal_key(key: np.uint64, value: float) -> np.uint64:
    """Extend a key by a value written plainly, to three decimal places at most."""
    thousandths = int(value * 1000 + 0.5)
    place = 1000
    while place <= thousandths // 10:
        place *= 10
    while place >= 1000 or thousandths:
        if place == 100:
            key = extend(key, _PERIOD)
        key = extend(key, _ZERO + thousandths // place)
        thousandths, place = thousandths % place, place // 10
    return key


@compiled
def join_dates(tokens: Tokens, plain: Codes) -> Tokens:
    """Make one token of each month with its day, keyed as "5/25", or "5/0" with no day."""
    kept = first = 0
    while first < len(tokens):
        token = tokens[first]
        length, month, day = 0, 0.0, 0.0
        if token.role == Role.MONTH or token.kind == Kind.NUMBER:
            length, month, day = _read_date(tokens, first, plain)
        if length:
            token.end = tokens[first + length - 1].end
            token.key = _decimal_key(extend(_decimal_key(EMPTY, month), _SLASH), day)
            token.role, token.kind = Role.NUMBER, Kind.NUMBER
        elif token.role == Role.MONTH and token.value != _MAY:
            token.role = Role.WORD
        elif token.role == Role.MONTH:
            named = token.shape == Shape.CAPITALISED
            token.role, token.kind = (Role.WORD if named else Role.STOP), Kind.PERSON
        tokens[kept] = token
        kept, first = kept + 1, first + max(length, 1)
    return tokens[:kept]


@inlined
def _counts_to(tokens: Tokens, at: int, limit: int) -> bool:
    if at >= len(tokens) or tokens[at].kind != Kind.NUMBER:
        return False
    return bool(1 <= tokens[at].value <= limit and tokens[at].value % 1 == 0)


@compiled
def _read_date(tokens: Tokens, first: int, plain: Codes) -> tuple[int, float, float]:
    """How many tokens make a date here, if any, and its month and day."""
    token = tokens[first]
    second = tokens[min(first + 1, len(tokens) - 1)]
    if token.role == Role.MONTH:
        if token.shape == Shape.LOWER:
            return 0, 0.0, 0.0
        close = second.gap <= (Char.PERIOD if token.abbreviation else Char.SPACE)
        if close and _counts_to(tokens, first + 1, 31) and second.shape == Shape.DIGITS:
            return 2, token.value, second.value
        # Only "in" or a year tells the month from Theresa May.
        introduced = first > 0 and tokens[first - 1].role == Role.LOCATIVE
        dated = token.value != _MAY or introduced or second.shape == Shape.DIGITS
        return int(dated), token.value, 0.0
    if second.gap > Char.SPACE or not _counts_to(tokens, first, 31):
        return 0, 0.0, 0.0
    if second.role == Role.MONTH and second.shape > Shape.LOWER:
        return 2 * (not _counts_to(tokens, first + 2, 31)), second.value, token.value
    if token.value > 12 or plain[second.start] != _MONTH:
        return 0, 0.0, 0.0
    if first + 3 < len(tokens) and _counts_to(tokens, first + 2, 31):
        unit = plain[tokens[first + 3].start]
        if unit in (_DAY, _DAY_IN_SPEECH):
            alone = _is(tokens[first + 3], plain, unit)
            return 3 + alone, token.value, tokens[first + 2].value
    return 2, token.value, 0.0
