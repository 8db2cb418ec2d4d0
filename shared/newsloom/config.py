"""Every parameter of the model: the defaults, then a preset, then a user's TOML file."""

import tomllib
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

import msgspec

from newsloom.errors import InvalidConfigError
from newsloom.events.settings import EventSettings
from newsloom.links.settings import LinkSettings
from newsloom.section import Section
from newsloom.stream.settings import StreamSettings
from newsloom.topics.settings import TopicSettings

_PRESET_FOLDER = files("newsloom") / "presets"
PRESETS = tuple(sorted(file.name.removesuffix(".toml") for file in _PRESET_FOLDER.iterdir()))


class Config(Section, frozen=True):
    stream: StreamSettings = StreamSettings()
    events: EventSettings = EventSettings()
    topics: TopicSettings = TopicSettings()
    links: LinkSettings = LinkSettings()

    @classmethod
    def load(cls, path: Path | str | None = None, *, preset: str | None = None) -> Self:
        """Read a TOML file over a preset: the one given, else the one that the file names."""
        try:
            changes = tomllib.loads(Path(path).read_text("utf-8-sig")) if path else {}
        except (OSError, ValueError) as error:
            raise InvalidConfigError(f"{path}: {error}") from error
        named = changes.pop("preset", "default")
        preset = preset or named
        if preset not in PRESETS:
            raise InvalidConfigError(f"no preset {preset!r}; choose from {', '.join(PRESETS)}")
        base = tomllib.loads((_PRESET_FOLDER / f"{preset}.toml").read_text("utf-8"))
        return cls().changed(base).changed(changes)

    def changed(self, changes: dict[str, Any]) -> Self:
        """A copy with some keys replaced, given in the nested form of the TOML file."""
        try:
            return msgspec.convert(_overlay(msgspec.to_builtins(self), changes), type(self))
        except msgspec.ValidationError as error:
            raise InvalidConfigError(f"configuration: {error}".replace("$.", "")) from error

    def fingerprint(self) -> str:
        return sha256(msgspec.json.encode(self, order="sorted")).hexdigest()[:16]


def _overlay(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _overlay(base.get(key), value) for key, value in changes.items()}
