"""Who gets onto the bus: by `up`'s token, a client certificate or a credentials file."""

import base64
import json
import os

import nats
import nkeys
import psutil
import pytest

from newsloom_services.launcher.local_stack import LocalStack
from newsloom_services.settings import InvalidSettingError, Settings
from tests.support.nats import NatsServer, publish
from tests.support.news import SAMPLE
from tests.support.stack import Stack, wait_until
from tests.support.tools import run, self_signed

TOKEN = 'to$ken"\\7c1d9e'


def test_the_token_guards_the_bus_of_up(tmp_path):
    with Stack(tmp_path, environment={"NEWSLOOM_TOKEN": TOKEN}) as stack:
        story = b'{"id": "a", "text": "A ferry sank."}'
        for token in (None, "wrong"):
            with pytest.raises(nats.errors.Error, match="Authorization"):
                publish(stack.nats, story, token=token, allow_reconnect=False)
        stack.client.wait(publish(stack.nats, story, token=TOKEN))
        assert stack.client.story("a").text == "A ferry sank."

        replica = stack.serve("segmentation")
        wait_until(lambda: replica.pid in (one.pid for one in stack.processes()))
        # The folder's owner needs no token.
        run("newsloom", "backup", tmp_path / "backup", "--data", stack.data)

        for process in psutil.Process(stack.up.pid).children():
            assert "7c1d9e" not in " ".join(process.cmdline())
        files = (
            path for path in stack.data.rglob("*") if path.suffix in (".conf", ".log", ".json")
        )
        (holder,) = (path for path in files if b"7c1d9e" in path.read_bytes())
        assert holder.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("others", "sent"),
    [
        ({}, "api"),
        ({"nats": "localhost:7403, nats://[::1]:7403"}, "api"),
        ({"nats": "nats://127.0.0.1:7403,nats://bus.example:4222"}, ""),
        ({"nats": "nats://loom:secret@127.0.0.1:7403"}, ""),
        ({"nats_user": "loom"}, ""),
        ({"nats_token": "bus"}, "bus"),
    ],
)
def test_the_token_stays_on_this_machine_and_yields_to_other_credentials(others, sent):
    assert Settings(token="api", **others).token_for_nats == sent


@pytest.mark.parametrize("setting", ["nats_creds", "nats_cert"])
def test_credentials_for_another_server_do_not_leave_that_of_up_open(tmp_path, setting):
    given = {"token": TOKEN, "data": tmp_path, setting: tmp_path / "credentials"}
    with pytest.raises(InvalidSettingError, match="name their server with --nats"):
        LocalStack(Settings(**given), {}).bus()
    assert LocalStack(Settings(**given, nats="127.0.0.1:7403"), {}).bus() == []


class Identity:
    """An operator, an account or a user, as NATS's own tools would make one."""

    def __init__(self, prefix):
        self.seed = nkeys.encode_seed(os.urandom(32), prefix)
        self._pair = nkeys.from_seed(self.seed)
        self.key = self._pair.public_key.decode()

    def issue(self, subject, kind, **claims):
        def encoded(data):
            return base64.urlsafe_b64encode(data).rstrip(b"=")

        body = {"iss": self.key, "sub": subject.key, "nats": {"type": kind, "version": 2} | claims}
        parts = ({"typ": "JWT", "alg": "ed25519-nkey"}, body)
        signed = b".".join(encoded(json.dumps(part).encode()) for part in parts)
        return (signed + b"." + encoded(self._pair.sign(signed))).decode()


def write_creds(path, account):
    user = Identity(nkeys.PREFIX_BYTE_USER)
    claim = account.issue(user, "user", subs=-1, data=-1, payload=-1)
    parts = {"NATS USER JWT": claim, "USER NKEY SEED": user.seed.decode()}
    path.write_text(
        "".join(f"-----BEGIN {k}-----\n{v}\n------END {k}------\n\n" for k, v in parts.items()),
        newline="\r\n",
    )
    return path


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    """A stack that is not started, for a server that wants a certificate and a creds file."""
    folder = tmp_path_factory.mktemp("strict")
    ours, theirs = self_signed(folder / "client.pem"), self_signed(folder / "server.pem")
    operator = Identity(nkeys.PREFIX_BYTE_OPERATOR)
    system, account = (Identity(nkeys.PREFIX_BYTE_ACCOUNT) for _ in range(2))
    limits = ("subs", "data", "payload", "conn", "disk_storage", "streams", "consumer")
    accounts = {
        system.key: operator.issue(system, "account"),
        account.key: operator.issue(account, "account", limits=dict.fromkeys(limits, -1)),
    }
    config = f"""
        operator: {operator.issue(operator, "operator")}
        system_account: {system.key}
        resolver: MEMORY
        resolver_preload: {json.dumps(accounts)}
        tls {{ cert_file: "{theirs}", key_file: "{theirs}.key", ca_file: "{ours}", verify: true }}
    """
    stack = Stack(folder)
    stack.nats = f"tls://127.0.0.1:{stack.port + 3}"
    stack.environment |= {
        "NEWSLOOM_NATS": stack.nats,
        "NEWSLOOM_NATS_CA": str(theirs),
        "NEWSLOOM_NATS_CERT": str(ours),
        "NEWSLOOM_NATS_KEY": f"{ours}.key",
        "NEWSLOOM_NATS_CREDS": str(write_creds(folder / "user.creds", account)),
    }
    with NatsServer(folder / "nats", stack.port + 3, config) as stack.bus:
        yield stack
        stack.close()


@pytest.mark.oldest
def test_a_service_works_with_a_client_certificate_and_a_creds_file(strict):
    strict.serve("gateway", "--port", strict.port)
    wait_until(strict.client.status)
    first = strict.client.submit(SAMPLE[:1]).position
    strict.bus.kill()
    strict.bus.start()
    assert strict.client.submit(SAMPLE[1:2]).position > first


def test_each_mistake_in_them_is_named(strict, tmp_path):
    stranger = self_signed(tmp_path / "stranger.pem")
    unknown = write_creds(tmp_path / "unknown.creds", Identity(nkeys.PREFIX_BYTE_ACCOUNT))
    mistakes = [
        ({"CREDS": ""}, "refuses the credentials"),
        ({"CREDS": unknown}, "refuses the credentials"),
        ({"CREDS": stranger}, "is not a NATS credentials file"),
        ({"CA": stranger}, "is not trusted"),
        ({"CERT": "", "KEY": ""}, "refuses the credentials"),
        ({"KEY": f"{stranger}.key"}, "cannot be used"),
    ]
    for changes, cause in mistakes:
        wrong = strict.environment | {f"NEWSLOOM_NATS_{k}": str(v) for k, v in changes.items()}
        assert cause in run("newsloom", "backup", tmp_path / "b", env=wrong, status=1).stderr
