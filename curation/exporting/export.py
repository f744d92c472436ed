"""`curate export`."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from curation.exporting.destination import export_folder
from curation.exporting.imagefolder import class_folders, write_imagefolder
from curation.exporting.samples import Sample, read_samples, with_keys
from curation.exporting.takedowns import require_takedowns_applied
from curation.exporting.webdataset import write_webdataset
from curation.publishing.publish import checked_release
from curation.release.labels import class_names
from curation.release.reader import Release
from curation.schemas import FEW_PHOTOS, REFERENCE, SPLITS
from menuset.console import progress, say
from menuset.errors import UserError
from menuset.workspace import Workspace

CLASSES = "classes.txt"


def export(workspace: Workspace, layout: str, out: Path, source: Path, config: str | None) -> None:
    release = checked_release(workspace, source)
    if out.resolve().is_relative_to(source.resolve()):
        raise UserError(f"{out} is inside the release; name a folder outside it")
    require_takedowns_applied(workspace, release)
    config, rows = _chosen_config(release, config)
    names, photos = class_names(rows), with_keys(rows[~rows["is_link"]])
    if photos.empty:
        raise UserError(
            f"{source} has only links in {config}; fetch the photos with `curate rebuild`, "
            "and give its output as --release"
        )
    splits = {name: part for name in (*SPLITS, REFERENCE) if len(part := photos[photos["split"] == name])}
    labels = {name: set(part["label"]) for name, part in splits.items()}
    are_apart = len(splits) > 1 and sum(map(len, labels.values())) == photos["label"].nunique()
    folders = dict(enumerate(class_folders(names)))
    counts = {name: len(part) for name, part in splits.items()}
    manifest = {"layout": layout, "version": release.manifest["version"], "config": config, "photos": counts}

    with export_folder(out, manifest) as folder, progress("export", len(photos)) as advance:
        (folder / CLASSES).write_bytes("".join(f"{name}\n" for name in names).encode())
        for name, part in splits.items():
            (folder / name).mkdir()
            samples = _counted(read_samples(release, part), advance)
            if layout == "webdataset":
                write_webdataset(samples, folder / name)
            else:
                # A folder for every class makes torchvision's indices the labels.
                classes = {label: folders[label] for label in labels[name]} if are_apart else folders
                write_imagefolder(samples, folder / name, classes)

    sizes = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    say(f"export: {sizes} photos of {photos['label'].nunique():,} dishes in {out}")
    if links := len(rows) - len(photos):
        say(f"{links:,} photos are links, and were left out. `curate rebuild` fetches them.")
    if untagged := len(release.untagged):
        say(f"{untagged:,} untagged photos have no dish, and were left out.")
    if advice := _classifier_advice(labels, config, release.manifest["split_by"]):
        say(advice)
    if layout == "imagefolder" and are_apart:
        say("A folder's name starts with its label. torchvision numbers each split's folders anew.")
    elif layout == "imagefolder" and any(len(found) < len(names) for found in labels.values()):
        say("A dish that a split lacks has an empty folder there, so give ImageFolder allow_empty=True.")


def _chosen_config(release: Release, config: str | None) -> tuple[str, pd.DataFrame]:
    """Its name, and its rows with their labels and their splits in it."""
    photos = release.photos.assign(label=release.labels)
    reference = photos[photos["split"] == REFERENCE]
    configs = {
        "default": photos[photos["split"] != REFERENCE],
        FEW_PHOTOS: reference.assign(split=reference["few_photos_split"]).dropna(subset="split"),
        REFERENCE: reference,
    }
    if not (filled := [name for name, rows in configs.items() if len(rows)]):
        raise UserError(f"{release.folder} has no photos to export")
    if (config := config or filled[0]) not in filled:
        raise UserError(f"{release.folder} has no photos in {config!r}; --config takes {', '.join(filled)}")
    return config, configs[config]


def _counted(samples: Iterator[Sample], advance: Callable[[], None]) -> Iterator[Sample]:
    for sample in samples:
        yield sample
        advance()


def _classifier_advice(labels: dict[str, set[int]], config: str, split_by: str) -> str | None:
    tested = labels.get("validation", set()) | labels.get("test", set())
    if not (unseen := tested - labels.get("train", set())):
        return None
    fact = f"{len(unseen):,} of the {len(tested):,} dishes in validation and test have no photo in train."
    advice = f"{fact} A classifier needs `split.by: photo` in params.yaml"
    if config != "default":
        return f"{advice}, and a `filter.min_photos` that its dishes reach."
    return fact if split_by == "photo" else f"{advice}."
