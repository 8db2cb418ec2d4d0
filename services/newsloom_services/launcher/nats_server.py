"""The nats-server that `up` runs for itself, on loopback."""

import json
import logging
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from newsloom.errors import NewsloomError
from newsloom_services.settings import InvalidSettingError, Settings

_SYNC = {"sync_interval": "always"}
# The default is a share of the space that is free at the start. With little free, the server would
# leave out whole streams, and refuse writes even after more was freed.
_NO_LIMIT = {"max_file_store": 1 << 50}

log = logging.getLogger(__name__)


def find_nats_server() -> str:
    # `make install` puts one into the virtual environment if the machine's is missing or old.
    places = [str(Path(sys.executable).parent), os.environ.get("PATH", ""), "/usr/sbin"]
    if found := shutil.which("nats-server", path=os.pathsep.join(places)):
        return found
    raise NewsloomError(
        "nats-server is not installed: get it with `apt install nats-server`, `brew install "
        "nats-server` or from https://nats.io/download, or give --nats URL. `newsloom run` needs "
        "no server"
    )


def nats_command(settings: Settings, port: int) -> list[str]:
    """Write a configuration into the data folder, and return the command that uses it."""
    folder = settings.data.resolve() / "nats"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "nats.conf"
    # The store is named on the command line, which takes any path as it is.
    program = str(settings.nats_server or find_nats_server())
    command = [program, "--config", str(path), "--store_dir", str(folder)]
    config: dict[str, object] = {"listen": f"127.0.0.1:{port}"}
    if token := settings.token_for_nats:
        config["authorization"] = {"token": token}
    elif settings.nats_user:
        config["authorization"] = {"user": settings.nats_user, "password": settings.nats_password}
    elif settings.token:
        raise InvalidSettingError(
            "Newsloom's own NATS cannot check --nats-creds or --nats-cert, and would be open to"
            " all: name their server with --nats, or leave them out to have the token guard it"
        )
    path.touch(0o600)
    # Without it JetStream acknowledges before it syncs, but version 2.9 refuses the key.
    for sync in (_SYNC, {}):
        config["jetstream"] = _NO_LIMIT | sync
        path.write_text(json.dumps(config, ensure_ascii=False), "utf-8")
        if subprocess.run([*command, "-t"], capture_output=True, check=False).returncode == 0:
            break
    if not sync:
        log.warning(f"{program} cannot sync, so a power cut can lose stories: get 2.10 or later")
    return command


def credentials_in(settings: Settings) -> Settings:
    """The settings with the credentials of their data folder's server, which its owner may read."""
    config = json.loads((settings.data / "nats" / "nats.conf").read_bytes())
    given = config.get("authorization", {})
    token, user, password = (given.get(key, "") for key in ("token", "user", "password"))
    return replace(settings, nats_token=token, nats_user=user, nats_password=password)
