"""Faults in what a user gave us. Each message is fit to show as it is."""


class NewsloomError(Exception):
    """The base of every error that names a fault in the user's input."""


class InvalidStoryError(NewsloomError, ValueError):
    """A story is malformed, empty or too large."""


class InvalidConfigError(NewsloomError, ValueError):
    """A configuration has an unknown key or an impossible value."""


class NotFoundError(NewsloomError, LookupError):
    """No story, event or topic has the given id."""


class InvalidFileError(NewsloomError, ValueError):
    """A file or feed cannot be read at all."""


class TemporaryFileError(NewsloomError):
    """The temporary folder is full or unusable."""

    def __init__(self, folder: str | None, cause: object) -> None:
        super().__init__(
            f"cannot write to the temporary folder {folder or ''}: {cause}; "
            "make room there, or set TMPDIR to another"
        )
