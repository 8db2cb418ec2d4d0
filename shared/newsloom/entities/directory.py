"""All that a configuration knows of names: its aliases, its knowledge bases, the shipped one."""

from collections.abc import Iterator

from newsloom.analysed import Kind, Name
from newsloom.config.analysis import EntitySettings
from newsloom.entities.forms import form_key
from newsloom.entities.store import Candidate, KnowledgeBase
from newsloom.errors import InvalidConfigError

# Stories are searched for this many of a knowledge base's Chinese names, which takes memory.
_MAX_SOUGHT = 100_000


class Directory:
    def __init__(self, settings: EntitySettings) -> None:
        self._own = [KnowledgeBase(path) for path in settings.knowledge_bases]
        self._builtin = KnowledgeBase()
        self.has_builtin = settings.builtin
        # Most new names are unknown, and a set says so sooner than a query.
        self._builtin_keys = self._builtin.keys() if settings.builtin else frozenset()
        self._aliases: dict[str, Candidate] = {}
        self._alias_forms: list[str] = []
        aliases: dict[str, Candidate] = {}
        # In the order of the fingerprint, not of the file.
        for name, others in sorted(settings.aliases.items()):
            known = [entry for entry in self.candidates(name) if not entry.doubtful]
            label = " ".join(name.split())
            entity = (
                known[0] if known else Candidate(label.replace(" ", "_"), label, None, "", False)
            )
            for form in (name, *([others] if isinstance(others, str) else others)):
                if (first := aliases.setdefault(form_key(form), entity)).id != entity.id:
                    raise InvalidConfigError(
                        f"entities.aliases: {form!r} names both {first.label!r} and {name!r}"
                    )
                self._alias_forms.append(form)
        self._aliases = aliases

    def candidates(self, form: str) -> list[Candidate]:
        """The entities that a name may stand for, the likeliest first."""
        key = form_key(form)
        shipped = self._builtin.candidates(key) if key in self._builtin_keys else []
        if not (self._own or self._aliases):
            return shipped
        found = self._in_own(key)
        if all(entry.doubtful for entry in found):
            found += map(self._as_own, shipped)
        return found

    def may_have(self, form: str) -> bool:
        """False only if the name has no candidates."""
        return bool(self._own or self._aliases) or form_key(form) in self._builtin_keys

    def forms(self, entity: Name) -> list[str]:
        """The forms whose usual meaning is this entity: aliases as given, the others as keys."""
        # The user's entry may stand in for a shipped one, which has another id.
        shipped = self._builtin.candidates(form_key(entity.label))
        forms = [entity.label, *self._alias_forms]
        forms += (key for base in self._own for key in base.keys_of(entity.entity))
        for id in dict.fromkeys([entity.entity, *(entry.id for entry in shipped)]):
            forms += self._builtin.keys_of(id)
        return [form for form in forms if self._usual_id(form) == entity.entity]

    def _usual_id(self, form: str) -> str:
        return next((entry.id for entry in self.candidates(form) if not entry.doubtful), "")

    def is_alias(self, form: str) -> bool:
        return bool(self._aliases) and form_key(form) in self._aliases

    def own_ids(self, *forms: str) -> set[str]:
        """The ids that the user's aliases and knowledge bases give to any of these names."""
        return {entry.id for form in forms for entry in self._in_own(form_key(form))}

    def own_forms(self) -> Iterator[str]:
        """The user's names that no capital letter gives away: aliases, and those in Chinese."""
        yield from self._alias_forms
        for base in self._own:
            for form, kind in base.chinese_forms(_MAX_SOUGHT):
                # A short name of nothing in particular is likely a common word.
                if kind != Kind.CONTENT and len(form) >= (3 if kind is None else 2):
                    yield form

    def _in_own(self, key: str) -> list[Candidate]:
        if key in self._aliases:
            return [self._aliases[key]]
        found: list[Candidate] = []
        for base in self._own:
            found += base.candidates(key)
            if not all(entry.doubtful for entry in found):
                break
        return found

    def _as_own(self, shipped: Candidate) -> Candidate:
        """The user's entry for a shipped entity: an English knowledge base gains Chinese names."""
        # By its id, which keeps Georgia_(country) from meeting any Georgia.
        for entry in self._in_own(form_key(shipped.id)):
            if not entry.doubtful and entry.kind in (None, shipped.kind):
                return shipped._replace(id=entry.id, label=entry.label)
        return shipped
