"""Errors as gRPC status codes, and back."""

from grpc import StatusCode

from newsloom.errors import InvalidStoryError, NewsloomError, NotFoundError


class UnavailableError(NewsloomError):
    """The system cannot be reached just now. Trying again is safe."""


class QueueFullError(UnavailableError):
    """The queue or the disk is full, and nothing more is taken until there is room."""


class UnauthenticatedError(NewsloomError):
    """The token is missing or wrong."""


class ReadOnlyError(NewsloomError):
    """The token may only read."""


# The most particular first.
_CODES: dict[type[NewsloomError], StatusCode] = {
    NotFoundError: StatusCode.NOT_FOUND,
    QueueFullError: StatusCode.RESOURCE_EXHAUSTED,
    UnavailableError: StatusCode.UNAVAILABLE,
    UnauthenticatedError: StatusCode.UNAUTHENTICATED,
    ReadOnlyError: StatusCode.PERMISSION_DENIED,
    InvalidStoryError: StatusCode.INVALID_ARGUMENT,
}


def code_of(error: NewsloomError) -> StatusCode:
    codes = (code for kind, code in _CODES.items() if isinstance(error, kind))
    return next(codes, StatusCode.INVALID_ARGUMENT)


def error_of(code: StatusCode, message: str) -> NewsloomError:
    kinds = (kind for kind, its_code in _CODES.items() if its_code is code)
    return next(kinds, NewsloomError)(message)


def error_numbered(number: int, message: str) -> NewsloomError:
    return error_of(next(code for code in StatusCode if code.value[0] == number), message)
