"""A model on disk: its weights as safetensors, and JSON that says what they are."""

import json
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from menuset.errors import UserError
from menuset.files.atomic import atomic_folder
from recognition.encoder.base import IDENTITY
from recognition.models import model_class
from recognition.models.base import Model

FORMAT_VERSION = 1
MANIFEST = "model.json"
WEIGHTS = "weights.safetensors"


def save_model(name: str, model: Model, release_id: str, folder: Path) -> None:
    manifest = {
        "format_version": FORMAT_VERSION,
        "model": name,
        "encoder": IDENTITY,
        "release": release_id,
        "details": model.details,
    }
    with atomic_folder(folder) as scratch:
        (scratch / WEIGHTS).write_bytes(save(model.weights))
        (scratch / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")


def trained_on(folder: Path) -> str | None:
    """The id of the release behind a model that `load_model` accepts."""
    return json.loads((folder / MANIFEST).read_bytes()).get("release")


def load_model(folder: Path) -> Model:
    if not (folder / MANIFEST).is_file():
        raise UserError(f"{folder} holds no model; `recognize train` builds one")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise UserError(f"{folder} was written by a newer menuset; upgrade to read it")
        if manifest["encoder"] != IDENTITY:
            raise UserError(f"{folder} was trained on another encoder; `recognize train` trains it again")
        return model_class(manifest["model"])(load_file(folder / WEIGHTS), manifest["details"])
    except (ValueError, KeyError, SafetensorError) as error:
        raise UserError(f"{folder} is damaged ({error}); `recognize train` writes it again") from error
