"""Topic detection and tracking for English and Chinese news."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from newsloom.config import Config
    from newsloom.decisions import Level
    from newsloom.errors import NewsloomError
    from newsloom.pipeline import Pipeline
    from newsloom.story import Story

__all__ = ["Config", "Level", "NewsloomError", "Pipeline", "Story"]

# Loaded on first use, so that a client never pays for importing the models.
_MODULES = {
    "Config": "config",
    "Level": "decisions",
    "NewsloomError": "errors",
    "Pipeline": "pipeline",
    "Story": "story",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
