"""The files that NATS asks for: certificates and credentials."""

import ssl
from pathlib import Path

from nats.aio.client import RawCredentials

from newsloom_services.settings import InvalidSettingError, Settings


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    if not (settings.nats_ca or settings.nats_cert):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.nats_ca)
        if settings.nats_cert:
            context.load_cert_chain(settings.nats_cert, settings.nats_key)
    except OSError as error:
        raise InvalidSettingError(
            f"--nats-ca, --nats-cert or --nats-key cannot be used: {error.strerror}"
        ) from None
    return context


class CredentialsFile(RawCredentials):
    """Given only a path, nats-py hangs on another kind of file, and fails on Windows' line ends."""

    def __init__(self, path: Path) -> None:
        self._path = path
        if not all(f"BEGIN {part}" in self.data for part in ("NATS USER JWT", "USER NKEY SEED")):
            raise InvalidSettingError(f"{path} is not a NATS credentials file")

    @property
    def data(self) -> str:  # type: ignore[override]
        """Read at each connection, so that the file can be renewed."""
        return self._path.read_text("ascii", "replace")
