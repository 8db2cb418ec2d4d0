"""Whatever dies while a stream is being fed, the export equals `newsloom run`'s."""

import os
import signal

import pytest

from newsloom_services.settings import SERVICES
from tests.faults.feeding import Feeding, assert_equals_run
from tests.support.disk import Secret
from tests.support.nats import NatsServer, on_nats
from tests.support.stack import Ports, Stack, wait_until


def is_gone(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


@pytest.mark.oldest
def test_killing_each_process_and_then_all_of_them(tmp_path):
    with Stack(tmp_path) as stack:
        with Feeding(stack) as feeding:
            for service in SERVICES:
                (victim,) = stack.processes(service)
                os.kill(victim.pid, signal.SIGKILL)
                wait_until(lambda victim=victim: is_gone(victim.pid))
                stack.wait_ready()
                feeding.wait_for_progress()

            os.kill(stack.nats_pid(), signal.SIGKILL)
            feeding.wait_for_progress()

            for how in (signal.SIGTERM, signal.SIGKILL):
                stack.wait_ready()
                pids = [stack.nats_pid(), *(process.pid for process in stack.processes())]
                if how == signal.SIGKILL:
                    for pid in pids:
                        os.kill(pid, how)
                assert stack.stop(how) == (0 if how == signal.SIGTERM else -how)
                stack.start()
                feeding.wait_for_progress()
        assert_equals_run(stack, feeding.stories)


def test_replicas_come_and_go_and_a_paused_writer_is_replaced(tmp_path):
    with Stack(tmp_path, "--replicas", "segmentation=2") as stack:
        with Feeding(stack) as feeding:
            extras = {service: stack.serve(service) for service in SERVICES}
            wait_until(lambda: len(stack.processes()) == 2 * len(SERVICES) + 1)
            stack.wait_ready()
            feeding.wait_for_progress()

            for service in ("clustering", "topics"):
                (writer,) = (process for process in stack.processes(service) if process.leader)
                os.kill(writer.pid, signal.SIGSTOP)
                try:
                    wait_until(lambda: leaders(stack, service) - {writer.pid})  # noqa: B023
                    feeding.wait_for_progress()
                finally:
                    os.kill(writer.pid, signal.SIGCONT)
                wait_until(lambda: len(leaders(stack, service)) == 1)  # noqa: B023
                feeding.wait_for_progress()

            with stack.connect(extras["gateway"].address) as other:
                pair = (feeding.stories[0].id, feeding.stories[1].id)
                assert other.link(*pair).linked == stack.client.link(*pair).linked

            for extra in extras.values():
                extra.terminate()
            assert [extra.wait() for extra in extras.values()] == [0] * len(SERVICES)
            # They said goodbye, so nothing is missed.
            assert stack.cli("status").stdout.count("\n") == len(SERVICES) + 2
            feeding.wait_for_progress()
        assert_equals_run(stack, feeding.stories)


def leaders(stack, service):
    return {one.pid for one in stack.processes(service) if one.leader and one.ready}


def test_losing_a_node_of_a_cluster(tmp_path):
    ports = Ports()
    routes = [f"nats://127.0.0.1:{ports.first + 10 + node}" for node in range(3)]
    nodes = {
        f"n{node}": NatsServer(
            tmp_path / f"n{node}",
            ports.first + node,
            f"server_name: n{node}\n"
            f"cluster {{ name: test, listen: {route.removeprefix('nats://')}, routes: {routes} }}",
        )
        for node, route in enumerate(routes)
    }
    urls = ",".join(node.url for node in nodes.values())
    stack = Stack(tmp_path, "--nats", urls, "--stream-replicas", "3")
    with nodes["n0"], nodes["n1"], nodes["n2"], stack:
        with Feeding(stack) as feeding:
            info = on_nats(nodes["n0"].url, lambda js: js.stream_info("NEWSLOOM_default_EVENTS"))
            nodes[info.cluster.leader].kill()
            for _ in range(10):
                feeding.wait_for_progress()
        assert_equals_run(stack, feeding.stories)

        secret = Secret("cluster")
        stack.feed([secret.story])
        stack.client.delete(secret.id)
        wait_until(lambda: any(entry["message"] == "erased" for entry in stack.log("linking")))
        # Raft's logs, under $SYS, keep it for minutes more.
        for name in nodes.keys() - {info.cluster.leader}:
            wait_until(lambda name=name: not secret.files(tmp_path / name / "jetstream" / "$G"))
        assert not secret.files(stack.data)
    ports.release()
