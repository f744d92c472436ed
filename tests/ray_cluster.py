"""A real Ray cluster on loopback: a head that runs no tasks, and two worker nodes of one CPU each."""

import socket
import tempfile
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
NODE = {"node_ip_address": HOST, "object_store_memory": 80 * 2**20, "dashboard_agent_listen_port": 0}


class RayCluster:
    def __init__(self, address, start):
        self.address = address
        # Each worker node's raylet, from which the processes of its tasks descend.
        self.workers = []
        self._start = start

    def add_worker(self, gpus=0):
        """The node inherits this process's environment and cores."""
        self.workers.append(self._start(num_cpus=1, num_gpus=gpus))

    def kill_worker(self):
        """Kills every process of the last node in `workers`, as a power cut would."""
        kill(self.workers.pop())


def raylet(node):
    return psutil.Process(node.all_processes["raylet"][0].process.pid)


def kill(parent):
    with suppress(psutil.NoSuchProcess):
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def free_port():
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running_cluster(workers=2):
    """While it runs, this process and its children have the environment that a driver needs."""
    with ExitStack() as stack:
        # Ray's sockets go here, and a socket's path is limited to about 100 bytes.
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="ray", dir="/tmp"))
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for name, value in {**ENVIRONMENT, "RAY_TMPDIR": folder}.items():
            patch.setenv(name, value)
        import ray
        from ray.cluster_utils import Cluster

        # Ray reads that variable on import, which may have been earlier.
        patch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
        cluster = Cluster(shutdown_at_exit=False, enable_token_auth=False)
        stack.callback(cluster.shutdown)

        def start(**options):
            process = raylet(cluster.add_node(**NODE, **options))
            stack.callback(kill, process)
            return process

        # Without this file in its home, the head asks the clouds' metadata servers where it runs,
        # even with usage statistics off.
        Path(folder, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        with patch.context() as head:
            head.setenv("HOME", folder)
            start(
                num_cpus=0,
                gcs_server_port=free_port(),
                include_dashboard=False,
                no_monitor=True,
                _system_config=dict(QUICK_FAILURES),
            )
        running = RayCluster(cluster.address, start)
        for _ in range(workers):
            running.add_worker()
        stack.callback(ray.shutdown)
        yield running


@pytest.fixture(scope="module")
def ray_cluster():
    with running_cluster() as cluster:
        yield cluster
