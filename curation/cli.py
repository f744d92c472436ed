"""The `curate` command."""

import atexit
import gc
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from crawler.commands.failures import explain_failure
from curation.publishing import commands as sharing
from menuset.console import make_app, run_app, say
from menuset.workspace import Workspace

HERE = Workspace()
app = make_app("Turn the snapshot into a Parquet release.\n\nExample: curate init my-dataset")

STAGE_HELP = {
    "text": "Mend text, and drop dishes with broken names.",
    "images": "Reject files that are not usable photos.",
    "dedupe": "Keep the best copy of each picture.",
    "filter": "Set aside dishes with too few photos.",
    "split": "Divide the photos into train, validation and test.",
}
RESULTS = {
    HERE.release: "the Parquet release",
    HERE.reports / "index.html": "what curation did, with pictures",
    HERE.reports / "rejects.parquet": "what was dropped, and why",
    HERE.model: "the model: recognize predict PHOTO --menu FILE",
    HERE.reports / "model.html": "where it is right and wrong, and what the audit found",
    HERE.reports / "metrics.json": "its scores: dvc metrics show, dvc plots show",
}


@app.command()
def init(directory: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Make a workspace, or add to an old one what is new.

    Example: curate init my-dataset
    """
    from curation.project.init import init_workspace

    init_workspace(Workspace(directory))
    say(f"The workspace is ready. In {directory.resolve()}, run `crawl folder PHOTOS`, then `dvc repro`.")


def _stage_command(stage: str) -> Callable[[], None]:
    def command() -> None:
        from curation.stages.runner import run_stage

        run_stage(HERE, stage)

    return command


for _stage, _help in STAGE_HELP.items():
    app.command(_stage, help=f"{_help}\n\nExample: curate {_stage}")(_stage_command(_stage))


@app.command()
def release() -> None:
    """Write the Parquet release, and the list of rejects.

    Example: curate release
    """
    from curation.release.build import build_release

    build_release(HERE)


@app.command()
def report() -> None:
    """Write datasets/reports/index.html, which shows what curation did.

    Example: curate report
    """
    from curation.report.build import build_report

    build_report(HERE)


@app.command()
def decide(
    action: Annotated[str, Argument(metavar="ACTION", help="keep, drop, takedown, move, rename or merge.")],
    ids: Annotated[list[str], Argument(metavar="ID...")],
    to: Annotated[str, Option(help="The dish or restaurant to move or merge into, or the new name.")] = "",
    note: Annotated[str, Option(help="Why, for whoever reads the file.")] = "",
) -> None:
    """Add decisions to overrides.csv, safely beside other programs. `dvc repro` applies them.

    Example: curate decide move cafe/soup/17.jpg --to Salad
    """
    from curation.decisions.overrides import Decision, add_decisions

    add_decisions(Decision(record_id, action, to, note) for record_id in ids)
    say(f"Added {len(ids):,} to {HERE.overrides}. Run `dvc repro` to apply what it holds.")


@app.command()
def review(
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = 8710,
    open_browser: Annotated[
        bool, Option("--open/--no-open", help="Open the page, when run in a terminal.")
    ] = True,
) -> None:
    """Look through the dataset in a browser, and correct it.

    Example: curate review --port 8710
    """
    from curation.review.app import run_review

    run_review(HERE, port, open_browser)


@app.command()
def export(
    layout: Annotated[
        Literal["imagefolder", "webdataset"], Argument(metavar="LAYOUT", help="imagefolder or webdataset.")
    ],
    directory: Annotated[Path, Argument(metavar="DIR")],
    release: Annotated[Path, Option(help="The release to export.")] = HERE.release,
    config: Annotated[
        str | None, Option(help="default, few_photos or reference. Otherwise the first that has photos.")
    ] = None,
) -> None:
    """Write the release's splits as a folder for each dish, or as tar shards.

    Example: curate export imagefolder exported/
    """
    from curation.exporting import export as exporting

    exporting.export(HERE, layout, directory, release, config)


app.command(cls=sharing.PublishCommand)(sharing.publish)
for _command in (sharing.rebuild, sharing.verify, sharing.diff):
    app.command()(_command)


@app.command()
def purge(yes: Annotated[bool, Option("--yes", help="Remove without asking.")] = False) -> None:
    """Remove what was taken down from crawls, caches and old releases, and keep it out of later crawls.

    Example: curate purge
    """
    from curation.purging import purge as purging

    purging.purge(HERE, yes)


@app.command()
def repair() -> None:
    """Delete damaged outputs, from DVC's cache too, so that `dvc repro` builds them again.

    Example: curate repair
    """
    from curation.project import repair as repairing

    repairing.repair(HERE)


@app.command()
def results() -> None:
    """Say where the results are.

    Example: curate results
    """
    from curation.release.reader import Release

    built = Release(HERE.release)
    print("Results:")
    for path, description in RESULTS.items():
        if path.exists():
            print(f"  {path!s:34} {description}")
    if built.is_demo:
        print("These come from the demo's drawings, so the scores mean nothing.")
    if built.manifest["empty_splits"]:
        print(built.manifest["empty_splits"])


@app.command()
def fingerprint() -> None:
    """Hash each stage's installed code, so that DVC reruns a stage after an upgrade.

    Example: curate fingerprint
    """
    from curation.project.fingerprint import write_fingerprints

    write_fingerprints(HERE)


def main() -> None:
    atexit.register(gc.freeze)  # Or each stage would end with a slow search for garbage.
    run_app(app, explain_failure)
