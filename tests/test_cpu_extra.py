"""What `make run` installs without a GPU, and that it is enough."""

import os
import subprocess
import sys
import tomllib
from importlib.metadata import distributions, packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from menuset.errors import UserError
from recognition.models import model_class
from tests.conftest import ROOT
from tests.helpers import HERE

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
NEED_MORE = ("recognition.baselines.", "recognition.encoder.pytorch")
WITHOUT_MODULES = f"""
import importlib, pkgutil, sys
from importlib.machinery import PathFinder

hidden = set(sys.argv[1:])

class Finder(PathFinder):
    @classmethod
    def find_spec(cls, name, *others):
        return None if name in hidden else super().find_spec(name, *others)

sys.meta_path[sys.meta_path.index(PathFinder)] = Finder
import recognition
for module in pkgutil.walk_packages(recognition.__path__, "recognition."):
    if not module.name.startswith({NEED_MORE}):
        importlib.import_module(module.name)
recognition.requirements.require_cpu_extra()
sys.argv = ["recognize", "grid"]
recognition.cli.main()
"""


def installed_by(requirements):
    needs = {canonicalize_name(each.name): each.requires or [] for each in distributions()}
    found, waiting = set(), list(map(Requirement, requirements))
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        for extra in {"", *wanted.extras}:
            if (name, extra) not in found:
                found.add((name, extra))
                listed = map(Requirement, needs.get(name, []))
                waiting += [
                    each for each in listed if not each.marker or each.marker.evaluate({"extra": extra})
                ]
    return {name for name, _ in found}


def test_all_but_the_papers_systems_and_the_gpu_imports_with_the_cpu_extra_alone():
    extras = PROJECT["optional-dependencies"]
    lean = installed_by(PROJECT["dependencies"] + extras["cpu"])
    more = installed_by(each for extra in extras.values() for each in extra if not each.startswith("menuset"))
    hidden = [
        module
        for module, owners in packages_distributions().items()
        if set(map(canonicalize_name, owners)) <= more - lean
    ]
    assert {"torch", "transformers", "sklearn"} <= set(hidden)
    result = subprocess.run([sys.executable, "-c", WITHOUT_MODULES, *hidden], capture_output=True, text=True)
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert "bolanos needs menuset's model extra" in result.stderr


@pytest.mark.parametrize(("model", "module"), [("bolanos", "torch"), ("mkl", "sklearn")])
def test_a_paper_s_system_names_the_extra_that_it_needs(monkeypatch, model, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(UserError, match=f"{model} needs menuset's model extra"):
        model_class(HERE, model)


@pytest.mark.parametrize(
    ("answer", "extra"),
    [
        ("exit 127", "cpu"),
        ("echo NVIDIA-SMI has failed; exit 9", "cpu"),
        ("echo 6.1, 580.65.06", "cpu"),
        ("echo 8.6, 535.183.01", "cpu"),
        ("echo 7.5, 580.65.06", "model"),
        ("echo 12.0, 590.44", "model"),
    ],
)
def test_make_run_installs_pytorch_only_for_a_gpu_that_it_can_use(tmp_path, answer, extra):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{answer}\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    environment = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    command = ["make", "--dry-run", "--file", ROOT / "Makefile", "run"]
    assert f"'.[{extra}]'" in subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
