import pytest

from recognition import Recognizer
from recognition.serving.parts import workspace_parts
from tests.recognition.served import serving, write_workspace


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The tests run in its `workspace`. The caches and temporary files are in it too."""
    folder = tmp_path_factory.mktemp("home")
    for name in ("workspace", "tmp"):
        (folder / name).mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder / "workspace")
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        write_workspace()
        yield folder


@pytest.fixture(scope="module")
def parts(home):
    return workspace_parts(Recognizer())


@pytest.fixture(scope="module")
def client(parts):
    with serving(parts) as client:
        yield client
