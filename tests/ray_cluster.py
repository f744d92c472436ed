"""A real Ray cluster on loopback: a head that runs no tasks, and two worker nodes of one CPU each."""

import json
import os
import socket
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

HOST = "127.0.0.1"
ENVIRONMENT = {
    # Otherwise Ray swaps loopback for the address that it finds by aiming a socket at the internet.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "disabled",
}
QUICK_FAILURES = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 500,
    "health_check_failure_threshold": 3,
}
NODE_OPTIONS = [
    "--block",
    f"--node-ip-address={HOST}",
    "--num-gpus=0",
    f"--object-store-memory={80 * 2**20}",
    "--min-worker-port=0",
    "--max-worker-port=0",
    "--dashboard-agent-listen-port=0",
]


class RayCluster:
    def __init__(self, address, workers):
        self.address = address
        self.workers = workers

    def kill_worker(self):
        """Kills every process of the last node in `workers`, as a power cut would."""
        kill(self.workers.pop())


def kill(node):
    with suppress(psutil.NoSuchProcess):
        processes = [node, *node.children(recursive=True)]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        node.wait()


def free_port():
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


def wait_until_started(node, log):
    deadline = time.monotonic() + 120
    while "Ray runtime started" not in log.read_text():
        assert node.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)


@contextmanager
def running_cluster():
    """While it runs, this process and its children have the environment that a driver needs."""
    with ExitStack() as stack:
        # Ray's sockets go here, and a socket's path is limited to about 100 bytes.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ray", dir="/tmp")))
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for name, value in {**ENVIRONMENT, "RAY_TMPDIR": str(folder)}.items():
            patch.setenv(name, value)

        def start(name, *options, **environment):
            log = folder / f"{name}.log"
            with log.open("w") as output:
                node = psutil.Popen(
                    [Path(sys.executable).with_name("ray"), "start", *NODE_OPTIONS, *options],
                    stdout=output,
                    stderr=output,
                    cwd=folder,
                    env={**os.environ, "PYTHONUNBUFFERED": "1", **environment},
                )
            stack.callback(kill, node)
            return node, log

        # Without this file in its home, the head asks the clouds' metadata servers where it runs,
        # even with usage statistics off.
        (folder / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        port = free_port()
        head = start(
            "head",
            "--head",
            "--num-cpus=0",
            f"--port={port}",
            "--include-dashboard=false",
            "--disable-usage-stats",
            f"--system-config={json.dumps(QUICK_FAILURES)}",
            HOME=str(folder),
        )
        wait_until_started(*head)
        address = f"{HOST}:{port}"
        workers = [start(f"worker{number}", "--num-cpus=1", f"--address={address}") for number in range(2)]
        for worker in workers:
            wait_until_started(*worker)
        try:
            yield RayCluster(address, [node for node, _ in workers])
        finally:
            if ray := sys.modules.get("ray"):
                ray.shutdown()


@pytest.fixture(scope="module")
def ray_cluster():
    with running_cluster() as cluster:
        yield cluster
