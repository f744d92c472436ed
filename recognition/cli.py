"""The `recognize` command."""

from pathlib import Path
from typing import Annotated

import typer

from crawler import paths
from crawler.console import make_app, run_app
from crawler.errors import UserError
from recognition.prediction.command import predict
from recognition.requirements import require_model_extra, require_outside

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
def audit(release: ReleaseOption = paths.RELEASE) -> None:
    """List the photos that are not food, or are filed under the wrong dish.

    Example: recognize audit
    """
    require_model_extra()
    require_outside(release)
    from curation.release_reader import Release
    from recognition.audit import audit_dataset
    from recognition.dataset import Dataset

    audit_dataset(Dataset(Release(release), paths.EMBEDDINGS), paths.REPORTS)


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
    from recognition.report.build import write_model_report

    dataset = Dataset(Release(release), paths.EMBEDDINGS)
    dataset.require_photos()
    model = load_model(paths.MODEL)
    if trained_on(paths.MODEL) != dataset.release_id:
        raise UserError(
            f"{paths.MODEL} was trained on another release, and may have seen these test photos; "
            f"run {dataset.command('train')}"
        )
    evaluate_model(model, dataset, load_params("evaluate", EvaluateParams), paths.REPORTS)
    write_model_report(model, dataset, paths.REPORTS)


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


def main() -> None:
    run_app(app)
