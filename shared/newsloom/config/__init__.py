"""Every parameter of the model: the defaults, then a preset, then a user's TOML file."""

import tomllib
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

import msgspec

from newsloom.config.analysis import (
    EntitySettings,
    GlossSettings,
    TextSettings,
    TopicTypeSettings,
    VectorSettings,
    jieba_dictionary,
)
from newsloom.config.model import EventSettings, LinkSettings, StreamSettings, TopicSettings
from newsloom.config.section import Section, content_digest, existing_path
from newsloom.errors import InvalidConfigError

_PRESET_FOLDER = files("newsloom.config") / "presets"
PRESETS = tuple(sorted(file.name.removesuffix(".toml") for file in _PRESET_FOLDER.iterdir()))
# The keys that hold a user's own knowledge, whatever the method.
_OWN = {
    "text": ("words",),
    "gloss": ("table",),
    "entities": ("knowledge_bases", "builtin", "aliases"),
    "topic_types": ("model",),
}


class Config(Section, frozen=True):
    text: TextSettings = TextSettings()
    gloss: GlossSettings = GlossSettings()
    vectors: VectorSettings = VectorSettings()
    entities: EntitySettings = EntitySettings()
    topic_types: TopicTypeSettings = TopicTypeSettings()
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
        return cls().changed(base).changed(changes, folder=Path(path or "").parent)

    def changed(self, changes: dict[str, Any], *, folder: Path = Path()) -> Self:
        """A copy with some keys replaced, given in the nested form of the TOML file.

        Relative paths among them start from `folder`.
        """
        try:
            return msgspec.convert(
                _overlay(self.to_dict(), changes),
                type(self),
                dec_hook=lambda _, value: existing_path(folder, value),
            )
        except msgspec.ValidationError as error:
            raise InvalidConfigError(f"configuration: {error}".replace("$.", "")) from error

    def as_preset(self, preset: str) -> Self:
        """A preset's parameters, with this configuration's own words, entities and models."""
        own = self.to_dict()
        return self.load(preset=preset).changed(
            {section: {key: own[section][key] for key in keys} for section, keys in _OWN.items()}
        )

    def to_dict(self) -> dict[str, Any]:
        """The nested form of the TOML file."""
        return dict(msgspec.to_builtins(self, enc_hook=str))

    def fingerprint(self) -> str:
        """Equal where results are: it covers the shipped data, and every file that is named."""
        try:
            encoded = msgspec.json.encode(self, order="sorted", enc_hook=content_digest)
        except OSError as error:
            raise InvalidConfigError(f"configuration: {error}") from error
        return sha256(encoded + _shipped_digest()).hexdigest()[:16]


def shipped_data() -> list[Path]:
    """The weights, tables and dictionaries that results depend on."""
    package = Path(__file__).parents[1]
    shipped = [*package.rglob("*.npz"), *package.rglob("*.kb"), *package.glob("*/*.toml")]
    return [*sorted(shipped), jieba_dictionary()]


@cache
def _shipped_digest() -> bytes:
    return "".join(map(content_digest, shipped_data())).encode()


def _overlay(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _overlay(base.get(key), value) for key, value in changes.items()}
