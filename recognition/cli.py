"""The `recognize` command."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from crawler import paths
from crawler.console import make_app, run_app
from crawler.errors import UserError

MODEL_EXTRA = ("torch", "transformers", "huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers")
RELEASE_HELP = "A release's folder, such as one you downloaded. It is only read."
ReleaseOption = Annotated[Path, typer.Option(metavar="PATH", help=RELEASE_HELP)]

app = make_app("Learn to name dishes from a release, and name the dish in a photo.")


@app.command()
def embed(release: ReleaseOption = paths.RELEASE) -> None:
    """Embed the release's photos and dish names with SigLIP 2, on a GPU if there is one.

    Example: recognize embed --release ../downloaded
    """
    require_model_extra()
    require_outside(release)
    from curation.release_reader import Release
    from recognition.embeddings import embed_release
    from recognition.encoder import load_encoder

    embed_release(Release(release), load_encoder(), paths.EMBEDDINGS)


@app.command()
def train(release: ReleaseOption = paths.RELEASE) -> None:
    """Train the model that train.model names in params.yaml.

    Example: recognize train
    """
    require_model_extra()
    require_outside(release)
    from crawler.params import load_params
    from curation.release_reader import Release
    from recognition.dataset import Dataset
    from recognition.training import TrainParams, train_model

    dataset = Dataset(Release(release), paths.EMBEDDINGS)
    train_model(dataset, load_params("train", TrainParams), paths.MODEL)


@app.command()
def evaluate(release: ReleaseOption = paths.RELEASE) -> None:
    """Score the model on the test split, into datasets/reports/metrics.json.

    Example: recognize evaluate
    """
    require_model_extra()
    require_outside(release)
    from crawler.params import load_params
    from curation.release_reader import Release
    from recognition.dataset import Dataset
    from recognition.evaluation import EvaluateParams, evaluate_model
    from recognition.models.storage import load_model, trained_on

    dataset = Dataset(Release(release), paths.EMBEDDINGS)
    dataset.require_photos()
    model = load_model(paths.MODEL)
    if trained_on(paths.MODEL) != dataset.release_id:
        raise UserError(
            f"{paths.MODEL} was trained on another release, and may have seen these test photos; "
            f"run {dataset.command('train')}"
        )
    evaluate_model(model, dataset, load_params("evaluate", EvaluateParams), paths.REPORTS)


@app.command()
def predict(
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Photos of food.", readable=False)],
    menu: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", exists=True, dir_okay=False, help="A text file with one dish name a line."
        ),
    ] = None,
    release: Annotated[Path | None, typer.Option(metavar="PATH", help=RELEASE_HELP)] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each photo.")] = False,
    top: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Dishes to show: by default all of a menu, or else 10."),
    ] = None,
) -> None:
    """Rank a menu's dishes, or all of the release's, for each photo.

    Example: recognize predict lunch.jpg --menu menu.txt
    """
    require_model_extra()
    from recognition.prediction import predict_photos

    if not predict_photos(photos, menu, release, top, as_json):
        raise typer.Exit(1)


def require_model_extra() -> None:
    if missing := [name for name in MODEL_EXTRA if find_spec(name) is None]:
        raise UserError(
            f"{missing[0]} is not installed; this needs menuset's model extra: "
            "run `pip install '.[model]'` in menuset's source folder"
        )


def require_outside(release: Path) -> None:
    if paths.DATASETS.resolve().is_relative_to(release.resolve()) and (release / "release.json").exists():
        raise UserError(
            f"results would go to {paths.DATASETS}/ inside the release; run this from another folder"
        )


def main() -> None:
    run_app(app)
