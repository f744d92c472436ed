"""The `recognize` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crawler.commands.failures import explain_failure
from menuset.console import make_app, run_app
from menuset.errors import UserError
from menuset.workspace import Workspace
from recognition.prediction.command import predict
from recognition.requirements import require_cpu_extra, require_model_extra, require_outside
from recognition.search.command import search
from recognition.serving.commands import bundle, serve

if TYPE_CHECKING:
    from recognition.data.dataset import Dataset

HERE = Workspace()
RELEASE_HELP = "A release's folder, such as one you downloaded. It is only read."
ReleaseOption = Annotated[Path, typer.Option(metavar="PATH", help=RELEASE_HELP)]

app = make_app("Learn to name dishes from a release, and name the dish in a photo.")


@app.command()
def embed(
    release: ReleaseOption = HERE.release,
    all_menus: Annotated[
        bool,
        typer.Option("--all-menus", help="Also cache the menus without photos, so that no prediction waits."),
    ] = False,
) -> None:
    """Embed the release's photos and their menus with embed.encoder, on embed.device.

    Example: recognize embed --release ../downloaded
    """
    require_cpu_extra()
    require_outside(HERE, release)
    from curation.release.reader import Release
    from recognition.data.embeddings import cache_all_texts, embed_release
    from recognition.encoder import bulk_encoder

    opened, encoder = Release(release), bulk_encoder(HERE)
    embed_release(HERE, opened, encoder)
    if all_menus:
        cache_all_texts(HERE, opened, encoder)


@app.command()
def audit(release: ReleaseOption = HERE.release) -> None:
    """List the photos that are not food, or are filed under the wrong dish.

    Example: recognize audit
    """
    dataset = _dataset(release)
    from recognition.audit.finding import audit_dataset

    audit_dataset(dataset, HERE.reports)


@app.command()
def train(release: ReleaseOption = HERE.release) -> None:
    """Train the model that train.model names in params.yaml.

    Example: recognize train
    """
    dataset = _dataset(release)
    from recognition.models.training import TrainParams, train_model

    train_model(dataset, HERE.params("train", TrainParams), HERE.model)


@app.command()
def evaluate(release: ReleaseOption = HERE.release) -> None:
    """Score the model on the test split, into datasets/reports/metrics.json.

    Example: recognize evaluate
    """
    dataset = _dataset(release)
    from recognition.evaluation.scoring import EvaluateParams, evaluate_model
    from recognition.models.storage import load_model, trained_on
    from recognition.report.build import write_model_report

    dataset.require_photos()
    model = load_model(HERE, HERE.model)
    if trained_on(HERE.model) != dataset.release_id:
        raise UserError(
            f"{HERE.model} was trained on another release, and may have seen these test photos; "
            f"run {dataset.command('train')}"
        )
    evaluate_model(model, dataset, HERE.params("evaluate", EvaluateParams), HERE.reports)
    write_model_report(model, dataset, HERE.reports)


@app.command()
def match(
    accept: Annotated[bool, typer.Option("--accept", help="Add the sure matches to overrides.csv.")] = False,
) -> None:
    """Propose a dish for each untagged photo, into datasets/reports/matches.parquet.

    Example: recognize match --accept
    """
    dataset = _dataset(HERE.release)
    from recognition.matching.accepting import accept_matches
    from recognition.matching.proposing import write_matches

    matches = write_matches(dataset, HERE.reports / "matches.parquet")
    if accept:
        accept_matches(matches, HERE)


@app.command()
def compare(
    models: Annotated[list[str] | None, typer.Argument(metavar="[MODEL]...")] = None,
    release: ReleaseOption = HERE.release,
) -> None:
    """Train models and score them beside chance, into datasets/reports/compare.json.

    A MODEL is bolanos, mkl, zero-shot, default, module:name, or a saved model's folder.
    With none, the first four run.

    Example: recognize compare zero-shot default
    """
    dataset = _dataset(release)
    from recognition.evaluation.comparison import compare_models
    from recognition.evaluation.scoring import EvaluateParams
    from recognition.models.training import TrainParams

    seeds = HERE.params("train", TrainParams).seed, HERE.params("evaluate", EvaluateParams).seed
    compare_models(models or [], dataset, *seeds, HERE.reports)


@app.command()
def grid(release: ReleaseOption = HERE.release) -> None:
    """Search the configurations of the bolanos model, as its paper's Table 2 does.

    Example: recognize grid
    """
    require_model_extra("bolanos")
    dataset = _dataset(release)
    from recognition.baselines.bolanos.grid import run_grid

    run_grid(dataset, HERE.reports)


app.command()(predict)
app.command()(search)
app.command()(serve)
app.command()(bundle)


@app.command()
def journal(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", exists=True, file_okay=False)],
    out: Annotated[Path, typer.Option(help="Where to write journal.csv and journal.html.")] = HERE.journal,
    menu: Annotated[Path | None, typer.Option(metavar="FILE", help="Choose among these dish names.")] = None,
    release: Annotated[Path | None, typer.Option(metavar="PATH", help=RELEASE_HELP)] = None,
) -> None:
    """Turn a camera roll into a food diary. Running it again looks only at new photos.

    Example: recognize journal ~/Pictures/camera
    """
    require_cpu_extra()
    from recognition.journal.build import write_journal

    write_journal(HERE, folder, out, menu, release)


def _dataset(release: Path) -> "Dataset":
    require_cpu_extra()
    require_outside(HERE, release)
    from curation.release.reader import Release
    from recognition.data.dataset import Dataset

    return Dataset(HERE, Release(release))


def main() -> None:
    run_app(app, explain_failure)
