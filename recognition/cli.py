"""The `recognize` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crawler.errors import explain_failure
from menuset import paths
from menuset.console import make_app, run_app
from menuset.errors import UserError
from recognition.prediction.command import predict
from recognition.requirements import require_model_extra, require_outside

if TYPE_CHECKING:
    from recognition.data.dataset import Dataset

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
    from curation.release.reader import Release
    from recognition.data.embeddings import embed_release
    from recognition.encoder import load_encoder

    embed_release(Release(release), load_encoder(), paths.EMBEDDINGS)


@app.command()
def audit(release: ReleaseOption = paths.RELEASE) -> None:
    """List the photos that are not food, or are filed under the wrong dish.

    Example: recognize audit
    """
    dataset = _dataset(release)
    from recognition.audit.finding import audit_dataset

    audit_dataset(dataset, paths.REPORTS)


@app.command()
def train(release: ReleaseOption = paths.RELEASE) -> None:
    """Train the model that train.model names in params.yaml.

    Example: recognize train
    """
    dataset = _dataset(release)
    from menuset.params import load_params
    from recognition.models.training import TrainParams, train_model

    train_model(dataset, load_params("train", TrainParams), paths.MODEL)


@app.command()
def evaluate(release: ReleaseOption = paths.RELEASE) -> None:
    """Score the model on the test split, into datasets/reports/metrics.json.

    Example: recognize evaluate
    """
    dataset = _dataset(release)
    from menuset.params import load_params
    from recognition.evaluation.scoring import EvaluateParams, evaluate_model
    from recognition.models.storage import load_model, trained_on
    from recognition.report.build import write_model_report

    dataset.require_photos()
    model = load_model(paths.MODEL)
    if trained_on(paths.MODEL) != dataset.release_id:
        raise UserError(
            f"{paths.MODEL} was trained on another release, and may have seen these test photos; "
            f"run {dataset.command('train')}"
        )
    evaluate_model(model, dataset, load_params("evaluate", EvaluateParams), paths.REPORTS)
    write_model_report(model, dataset, paths.REPORTS)


@app.command()
def compare(
    models: Annotated[list[str] | None, typer.Argument(metavar="[MODEL]...")] = None,
    release: ReleaseOption = paths.RELEASE,
) -> None:
    """Train models and score them beside chance, into datasets/reports/compare.json.

    A MODEL is bolanos, mkl, zero-shot, default, or a saved model's folder. With none, all four run.

    Example: recognize compare zero-shot default
    """
    dataset = _dataset(release)
    from menuset.params import load_params
    from recognition.evaluation.comparison import compare_models
    from recognition.evaluation.scoring import EvaluateParams
    from recognition.models.training import TrainParams

    seeds = load_params("train", TrainParams).seed, load_params("evaluate", EvaluateParams).seed
    compare_models(models or [], dataset, *seeds, paths.REPORTS)


@app.command()
def grid(release: ReleaseOption = paths.RELEASE) -> None:
    """Search the configurations of the bolanos model, as its paper's Table 2 does.

    Example: recognize grid
    """
    dataset = _dataset(release)
    from recognition.baselines.bolanos.grid import run_grid

    run_grid(dataset, paths.REPORTS)


app.command()(predict)


@app.command()
def journal(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", exists=True, file_okay=False)],
    out: Annotated[Path, typer.Option(help="Where to write journal.csv and journal.html.")] = paths.JOURNAL,
    menu: Annotated[Path | None, typer.Option(metavar="FILE", help="Choose among these dish names.")] = None,
    release: Annotated[Path | None, typer.Option(metavar="PATH", help=RELEASE_HELP)] = None,
) -> None:
    """Turn a camera roll into a food diary. Running it again looks only at new photos.

    Example: recognize journal ~/Pictures/camera
    """
    require_model_extra()
    from recognition.journal.build import write_journal

    write_journal(folder, out, menu, release)


def _dataset(release: Path) -> "Dataset":
    require_model_extra()
    require_outside(release)
    from curation.release.reader import Release
    from recognition.data.dataset import Dataset

    return Dataset(Release(release), paths.EMBEDDINGS)


def main() -> None:
    run_app(app, explain_failure)
