import os
import runpy
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.servers import Site

pytest_plugins = ["tests.browser", "tests.s3"]

ROOT = Path(__file__).parent.parent
OFFLINE = ROOT / "tests" / "offline"

runpy.run_path(str(OFFLINE / "sitecustomize.py"))
os.environ.update(
    PYTHONPATH=str(OFFLINE),
    PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    DVC_NO_ANALYTICS="1",
    HF_HUB_DISABLE_TELEMETRY="1",
)
for variable in ("YELP_API_KEY", "MENUSET_CACHE", "MENUSET_CONTACT", "PYTHONDONTWRITEBYTECODE"):
    os.environ.pop(variable, None)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Most tests that use one of these run whole commands, a browser, a cluster or the encoder, or read real data.
SLOW_FIXTURES = {
    "workspace",
    "built",
    "original",
    "chromium",
    "ray_cluster",
    "s3_endpoint",
    "encoder",
    "shared",
}
# These files use a workspace only as a folder to write in.
UNIT_TESTS_IN_A_WORKSPACE = {
    "test_chains",
    "test_code_hash",
    "test_evaluation",
    "test_openmenu",
    "test_splits",
    "test_table",
    "test_yelp_dataset",
}


def pytest_itemcollected(item):
    allowed = {"workspace"} if item.path.stem in UNIT_TESTS_IN_A_WORKSPACE else set()
    if (SLOW_FIXTURES - allowed).intersection(item.fixturenames):
        item.add_marker("slow")


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    folder = tmp_path / "workspace"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def serve():
    """Starts a `Site` on a loopback address for the length of the test."""
    with ExitStack() as stack:
        yield lambda routes=None, host="127.0.0.1": stack.enter_context(Site(routes, host))
