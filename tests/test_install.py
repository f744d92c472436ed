"""The package as it is installed, outside the checkout."""

import os
import shutil
import sys
import zipfile

from tests.conftest import ROOT
from tests.helpers import run

PACKAGES = ("menuset", "crawler", "curation", "recognition")
IMPORT_THE_BASE = """
import importlib, pkgutil, sys
import crawler, curation, recognition.cli
for package in (crawler, curation):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        importlib.import_module(module.name)
print(curation.__file__, *{"torch", "transformers", "onnxruntime"} & set(sys.modules))
"""


def test_a_wheel_built_from_the_sdist_is_whole_and_needs_no_torch(workspace, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--directory", tmp_path, "--target"]
    run(*build, "sdist", cwd=ROOT)
    shutil.unpack_archive(next(tmp_path.glob("*.tar.gz")), tmp_path / "source", filter="data")
    run(*build, "wheel", cwd=next((tmp_path / "source").iterdir()))
    installed = tmp_path / "installed"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed)
    sources = [path for package in PACKAGES for path in (ROOT / package).rglob("*.*")]
    wanted = [path.relative_to(ROOT) for path in sources if "__pycache__" not in path.parts]
    assert [path for path in wanted if not (installed / path).is_file()] == []

    environment = os.environ | {"PYTHONPATH": f"{installed}{os.pathsep}{os.environ['PYTHONPATH']}"}
    imported = run(sys.executable, "-c", IMPORT_THE_BASE, env=environment).stdout
    assert imported.strip() == str(installed / "curation" / "__init__.py")
    run("curate", "init", ".", env=environment)
    assert (workspace / "dvc.yaml").read_bytes() == (ROOT / "dvc.yaml").read_bytes()
