import os
import signal
import socket
import subprocess

import pytest

from tests.support.stack import PATIENCE, Ports, wait_until
from tests.support.tools import run, tool


def test_the_demo_shows_topics_stays_up_and_leaves_nothing(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    ports = Ports()
    # The demo must keep its invented stories off whatever system the user has set up.
    environment = {
        "TMPDIR": str(temporary),
        "NEWSLOOM_NATS": f"nats://127.0.0.1:{ports.first + 98}",
    }
    with (tmp_path / "output").open("w+", encoding="utf-8") as output:
        command = [tool("newsloom"), "demo", "--port", str(ports.first)]
        demo = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | environment)
    try:

        def shown():
            text = (tmp_path / "output").read_text("utf-8")
            assert demo.poll() is None, text
            return text if "discards its stories" in text else ""

        assert all(words in wait_until(shown, 900) for words in ("invented", "Marisol", "洛"))
        run("newsloom", "status", "--server", f"127.0.0.1:{ports.first}")
    finally:
        demo.send_signal(signal.SIGINT)
        status = demo.wait(PATIENCE)
        ports.release()
    assert (status, list(temporary.iterdir())) == (0, [])
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", ports.first + 3))
