"""A model on disk: its weights as safetensors, and JSON that says what they are."""

import json
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from menuset.errors import UserError
from menuset.files.atomic import atomic_folder
from menuset.workspace import Workspace
from recognition.encoder import chosen_encoder, setting_for
from recognition.encoder.base import Encoder
from recognition.models import MODELS, model_class
from recognition.models.base import Model

FORMAT_VERSION = 1
MANIFEST = "model.json"
WEIGHTS = "weights.safetensors"


def save_model(name: str, model: Model, release_id: str, encoder: Encoder, folder: Path) -> None:
    manifest = {
        "format_version": FORMAT_VERSION,
        "model": name,
        "encoder": encoder.identity,
        "release": release_id,
        "details": model.details,
    }
    try:
        # safetensors writes an array's memory as it lies, which would scramble a transposed one.
        weights = save({key: np.asarray(each, order="C") for key, each in model.weights.items()})
        text = json.dumps(manifest, indent=2)
    except (TypeError, ValueError, AttributeError, SafetensorError) as error:
        raise UserError(f"{name}: weights must be NumPy arrays, and details JSON ({error})") from error
    with atomic_folder(folder) as scratch:
        (scratch / WEIGHTS).write_bytes(weights)
        (scratch / MANIFEST).write_text(text + "\n")


def trained_on(folder: Path) -> str | None:
    """The id of the release behind a model that `load_model` accepts."""
    return json.loads((folder / MANIFEST).read_bytes()).get("release")


def load_model(workspace: Workspace, folder: Path, encoder: Encoder | None = None) -> Model:
    if not (folder / MANIFEST).is_file():
        raise UserError(f"{folder} holds no model; `recognize train` builds one")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise UserError(f"{folder} was written by a newer menuset; upgrade to read it")
        if manifest["encoder"] != (encoder or chosen_encoder(workspace)).identity:
            raise UserError(
                f"{folder} was trained on another encoder, or another version of it: "
                f"{setting_for(manifest['encoder'])}; name that in embed.encoder, or run `dvc repro`"
            )
        name = str(manifest["model"])
        # A model's folder may be a stranger's, so it does not choose what is imported.
        if name not in MODELS and name != workspace.params("train", dict[str, object])["model"]:
            raise UserError(
                f"{folder} needs the code {name!r}, which train.model in {workspace.params_file} does not "
                "name; name it there if you trust it, or run `recognize train`"
            )
        return model_class(workspace, name)(load_file(folder / WEIGHTS), manifest["details"])
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        raise UserError(f"{folder} is damaged ({error}); `recognize train` writes it again") from error
