"""The `train` stage."""

from pathlib import Path

from pydantic import NonNegativeInt

from curation.schemas import FEW_PHOTOS
from menuset.console import say
from menuset.errors import UserError
from menuset.params import Section
from recognition.data.dataset import Dataset, is_train
from recognition.data.embeddings import held_photos
from recognition.models import model_class
from recognition.models.storage import save_model


class TrainParams(Section):
    model: str
    seed: NonNegativeInt


def train_model(dataset: Dataset, params: TrainParams, folder: Path) -> None:
    name, chosen = params.model, model_class(dataset.workspace, params.model)
    dataset.require_photos()
    if not is_train(held_photos(dataset.release)).any():
        reason = dataset.empty_splits or "The train split holds no photo."
        say(f"There is nothing to train on, so predictions use the encoder untrained. {reason}")
        # Both work untrained, and the default still uses the photos in reference/.
        name = name if name == "zero-shot" else "default"
        chosen = model_class(dataset.workspace, name)
    elif dataset.main_config == FEW_PHOTOS:
        say("No dish has enough photos for data/, so the model is trained on few_photos.")
    model = chosen.train(dataset, params.seed)
    if not isinstance(model, chosen):
        raise UserError(f"{name}: `train` must return the model, and returned {type(model).__name__}")
    save_model(name, model, dataset.release_id, dataset.encoder, folder)
    say(f"Wrote the {name} model to {folder}. {model.details.get('summary', '')}".rstrip())
