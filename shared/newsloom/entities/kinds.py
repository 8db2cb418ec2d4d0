"""The kind of an entity, read off a type or a description: "MusicalArtist", "city in Texas"."""

import re

from newsloom.analysed import Kind

_NOUNS = {
    Kind.PERSON: """
        activist actor actress admiral ambassador architect artist astronaut astronomer athlete
        author biologist bishop boxer businessman businesswoman calligrapher cardinal chairman
        chancellor chemist cleric coach comedian commander composer congressman criminal cyclist
        dictator diplomat director dissident dramatist driver economist educator emperor empress
        engineer entrepreneur explorer footballer founder governor historian holder human inventor
        journalist judge king lawyer leader magnate manager mathematician mayor minister monarch
        musician noble novelist official painter people per person philosopher physician physicist
        pianist player playwright poet politician pope premier president prince princess
        psychologist queen racer revolutionary royalty scholar scientist sculptor secretary senator
        singer skater star statesman swimmer warlord wrestler writer
    """,
    Kind.PLACE: """
        airport archipelago area banner basin bay borough bridge building canal capital city coast
        continent country county dam desert district gpe gulf island islands kingdom lake loc
        location mountain mountains municipality nation neighborhood oblast ocean park peninsula
        place plateau port prefecture province range region republic reservoir river road sea
        settlement square stadium state strait territory town township valley village volcano
    """,
    Kind.ORGANISATION: """
        academy administration agency airline airlines airways alliance army association authority
        band bank brand broadcaster bureau business chain club college commission committee company
        conglomerate congress corporation council court daily department enterprise exchange
        federation firm foundation fund government group institute institution league legislature
        maker manufacturer ministry navy network newspaper ngo office org organisation organization
        parliament party publisher retailer school society team union university
    """,
    # Things with a name that are none of the three.
    Kind.CONTENT: """
        aircraft album animal annals automobile award battle book character conflict constellation
        deity disease dynasties dynasty election era event festival film game god goddess kingdoms
        language movie novel period plant product ship show single software song species treaty war
        wars work
    """,
}
_KINDS = {noun: kind for kind, nouns in _NOUNS.items() for noun in nouns.split()}
_CLAUSE_END = re.compile(
    r"[,;()]| (?:of|in|on|at|by|for|from|to|and|with|near|between|that|who|which) "
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def kind_of(phrase: str, clauses: int | None = None) -> Kind | None:
    """Go by the last telling noun of the first clause that has one."""
    for clause in _CLAUSE_END.split(phrase)[:clauses]:
        for word in reversed(_WORD.findall(clause)):
            if (kind := _KINDS.get(word.lower())) is not None:
                return kind
    return None
