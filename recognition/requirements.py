"""What the commands check before they import anything heavy."""

from importlib.util import find_spec
from pathlib import Path

from menuset.errors import UserError
from menuset.workspace import Workspace

MODEL_EXTRA = (
    "torch",
    "transformers",
    "huggingface_hub",
    "onnx",
    "onnxruntime",
    "safetensors",
    "tokenizers",
    "timm",
    "sklearn",
    "skimage",
)


def require_model_extra() -> None:
    if missing := [name for name in MODEL_EXTRA if find_spec(name) is None]:
        raise UserError(
            f"{missing[0]} is not installed; this needs menuset's model extra: "
            "run `pip install '.[model]'` in menuset's source folder"
        )


def require_outside(workspace: Workspace, release: Path) -> None:
    if workspace.datasets.resolve().is_relative_to(release.resolve()) and (release / "release.json").exists():
        raise UserError(
            f"results would go to {workspace.datasets}/ inside the release; run this from another folder"
        )
