"""A folder with all that serving needs, and no photo."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from curation.decisions.overrides import read_decisions
from menuset.console import say
from menuset.errors import UserError
from menuset.files.atomic import atomic_folder, restore_folder
from menuset.user_code import UserCode
from menuset.workspace import Workspace
from recognition import food, general
from recognition.encoder import setting_for
from recognition.encoder.base import Encoder
from recognition.encoder.checkpoints import CHECKPOINTS
from recognition.encoder.cpu import BundledEncoder, CpuEncoder
from recognition.encoder.kept_texts import kept_name
from recognition.encoder.own import OwnEncoder
from recognition.models import MODELS, storage
from recognition.models.default import Default
from recognition.prediction.metadata import PhotoMetadata
from recognition.prediction.recognizer import Recognizer
from recognition.serving.catalog import Catalog
from recognition.serving.parts import Parts, workspace_parts

FORMAT_VERSION = 2
MANIFEST = "bundle.json"
KIND = "menuset bundle"
CATALOG, CODE, ENCODER, MODEL, TEXTS = "catalog", "code", "encoder", "model", "texts"


def write_bundle(recognizer: Recognizer, folder: Path) -> None:
    target = folder.resolve()
    restore_folder(target)
    _require_replaceable(folder)
    _require_fit(recognizer)
    parts = workspace_parts(recognizer)
    with atomic_folder(target) as scratch:
        if parts.catalog:
            if lacking := parts.catalog.write(scratch / CATALOG):
                say(
                    f"Texts that the server will embed when a photo meets their menu: {lacking:,}. "
                    "To spare its clients the wait, run `recognize embed --all-menus` and bundle again."
                )
            # A model that needs the photos fails now, and not on the other machine.
            stored = replace(parts, catalog=Catalog.read(scratch / CATALOG, parts.encoder))
            stored.places().ranker(PhotoMetadata(), None)
        if recognizer.model_folder.exists():
            _write_model(recognizer, scratch)
        _write_encoder(parts.encoder, scratch)
        sizes = _sizes(scratch)
        manifest = {
            "kind": KIND,
            "format_version": FORMAT_VERSION,
            "version": parts.version,
            "encoder": parts.encoder.identity,
            "precision": parts.encoder.precision,
            "files": sizes,
        }
        (scratch / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
    say(f"Wrote {sum(sizes.values()) / 1e6:,.0f} MB. Serve it with `recognize serve --bundle {folder}`.")


def read_bundle(folder: Path) -> Parts:
    if not (manifest := _manifest(folder)):
        raise UserError(f"{folder} holds no bundle; `recognize bundle DIR` writes one")
    try:
        if manifest["format_version"] > FORMAT_VERSION:
            raise UserError(f"{folder} was written by a newer menuset; upgrade to read it")
        for name, size in manifest["files"].items():
            if not (folder / name).is_file() or (folder / name).stat().st_size != size:
                raise UserError(f"{folder / name} is missing or changed; copy the bundle again")
        encoder = _read_encoder(folder, manifest)
        has_model, has_catalog = (folder / MODEL).exists(), (folder / CATALOG).exists()
        model = (
            storage.load_model(Workspace(folder / CODE), folder / MODEL, encoder) if has_model else Default()
        )
        catalog = Catalog.read(folder / CATALOG, encoder) if has_catalog else None
        return Parts(encoder, model, catalog, manifest["version"])
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise UserError(f"{folder} is damaged ({error!r}); copy the bundle again") from error


def _manifest(folder: Path) -> dict[str, Any] | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None
    return manifest if isinstance(manifest, dict) and manifest.get("kind") == KIND else None


def _sizes(folder: Path) -> dict[str, int]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_symlink() or not path.is_dir())
    return {path.relative_to(folder).as_posix(): path.lstat().st_size for path in paths}


def _require_replaceable(folder: Path) -> None:
    if folder.resolve() == Path.cwd():
        raise UserError("a bundle needs a folder of its own, not the current one")
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (manifest := _manifest(folder)):
        raise UserError(f"{folder} exists and is not a bundle; name a new folder")
    for name in sorted(_sizes(folder).keys() - {MANIFEST, *manifest.get("files", ())}):
        if Path(name).name != ".DS_Store" and "__pycache__" not in Path(name).parts:
            raise UserError(
                f"{folder / name} is no part of the bundle, and would be lost; move it away first"
            )


def _require_fit(recognizer: Recognizer) -> None:
    dataset, model = recognizer.dataset, recognizer.model_folder
    if dataset and not dataset.is_embedded:
        raise UserError(f"the release is not embedded with this encoder; run {dataset.command('embed')}")
    if not model.exists():
        return
    is_current = dataset and storage.trained_on(model) == dataset.release_id
    if not is_current and any(each.action == "takedown" for each in read_decisions(recognizer.workspace)):
        raise UserError(
            f"{model} was trained on another release, and may hold what was taken down; run `dvc repro`"
        )
    details = recognizer.model.details
    if _model_name(model) == "bolanos" and (details["inception"] or details["params"]["numberbatch"]):
        raise UserError(
            "a bundle cannot hold this bolanos model's Inception or word file; serve the workspace"
        )


def _model_name(folder: Path) -> str:
    return str(json.loads((folder / storage.MANIFEST).read_bytes())["model"])


def _write_model(recognizer: Recognizer, folder: Path) -> None:
    for name in (storage.MANIFEST, storage.WEIGHTS):
        _copy(recognizer.model_folder / name, folder / MODEL / name)
    if (name := _model_name(recognizer.model_folder)) not in MODELS:
        _write_code(UserCode(recognizer.workspace.root, "train.model", name), folder)
        Workspace(folder / CODE).params_file.write_text(json.dumps({"train": {"model": name}}))


def _write_encoder(encoder: Encoder, folder: Path) -> None:
    (folder / TEXTS).mkdir()
    np.save(folder / TEXTS / kept_name(encoder, food.PROMPTS), food.prompt_vectors(encoder))
    np.save(folder / TEXTS / kept_name(encoder, general.GENERAL_NAMES), general.general_vectors(encoder))
    if isinstance(encoder, OwnEncoder):
        _write_code(encoder.code, folder)
        return
    assert isinstance(encoder, CpuEncoder)
    # Loading a part exports it again if it is damaged.
    encoder.load_for_photos()
    encoder.embed_names(["soup"])
    for path in encoder.folder.iterdir():
        _copy(path, folder / ENCODER / path.name)


def _read_encoder(folder: Path, manifest: dict[str, Any]) -> Encoder:
    name = setting_for(manifest["encoder"])
    encoder: Encoder
    if name in CHECKPOINTS:
        encoder = BundledEncoder(CHECKPOINTS[name], manifest["precision"], folder / ENCODER)
    elif ":" in name:
        encoder = OwnEncoder(UserCode(folder / CODE, "embed.encoder", name))
    else:
        raise UserError(f"{folder} has an encoder that this menuset does not know: {name}")
    if encoder.identity != manifest["encoder"]:
        raise UserError(f"the code of {name} is not that which made the vectors in {folder}")
    encoder.bundled_texts = folder / TEXTS
    return encoder


def _write_code(code: UserCode, folder: Path) -> None:
    (folder / CODE).mkdir(exist_ok=True)
    for module, file in code.files().items():
        package = Path(*module.split("."))
        _copy(file, folder / CODE / (package / file.name if file.stem == "__init__" else f"{package}.py"))
    say(f"The bundle has the code of {code}, but no library that it imports and no file that it opens.")


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
