"""What the commands check before they import anything heavy."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from menuset.errors import UserError
from menuset.workspace import Workspace

CPU_EXTRA = ("onnx", "onnxruntime", "safetensors", "tokenizers", "cachetools", "platformdirs")
# What needs more than that, and which modules of the model extra.
MODEL_EXTRA = {
    "a GPU": ("torch", "transformers"),
    "bolanos": ("torch", "timm"),
    "mkl": ("sklearn", "skimage"),
}


def require_cpu_extra() -> None:
    if lack := _lack(CPU_EXTRA, "this", "cpu"):
        raise UserError(lack)


def require_model_extra(purpose: str) -> None:
    if lack := lack_of_model_extra(purpose):
        raise UserError(lack)


def lack_of_model_extra(purpose: str) -> str | None:
    return _lack(MODEL_EXTRA.get(purpose, ()), purpose, "model")


def _lack(modules: Iterable[str], purpose: str, extra: str) -> str | None:
    if not (missing := [name for name in modules if find_spec(name) is None]):
        return None
    return (
        f"{missing[0]} is not installed; {purpose} needs menuset's {extra} extra: "
        f"run `pip install '.[{extra}]'` in menuset's source folder"
    )


def require_outside(workspace: Workspace, release: Path) -> None:
    if workspace.datasets.resolve().is_relative_to(release.resolve()) and (release / "release.json").exists():
        raise UserError(
            f"results would go to {workspace.datasets}/ inside the release; run this from another folder"
        )
