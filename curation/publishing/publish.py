"""`curate publish`."""

from collections.abc import Sequence
from pathlib import Path

from more_itertools import consume

from crawler.store.damage import REMEDY
from curation.decisions.pins import PINNED_BY, add_pins, pins_of
from curation.decisions.published import published_pieces, record_published
from curation.params import PublishParams
from curation.publishing.columns import choose_columns
from curation.publishing.copies import write_public_copy
from curation.publishing.freshness import require_current
from curation.publishing.listing import list_what_is_published
from curation.publishing.rights import Rights, photo_forms, require_publishable
from curation.publishing.scratch import remove_abandoned_copies, scratch_folder
from curation.publishing.targets import target_for
from curation.release.reader import PHOTO_COLUMNS, Release
from curation.release.verification import find_faults
from curation.stages.runner import stage_photos
from menuset.console import printable, say
from menuset.errors import UserError
from menuset.workspace import Workspace


def publish(
    workspace: Workspace, destination: str, holds_rights: Rights, public: bool, dry_run: bool
) -> None:
    remove_abandoned_copies(workspace)
    params = workspace.params("publish", PublishParams)
    target = target_for(destination, public)
    release = checked_release(workspace, workspace.release, PINNED_BY)
    require_current(workspace, release)
    columns = choose_columns(workspace, release, params.columns)
    forms = photo_forms(workspace, release, holds_rights)
    for line in list_what_is_published(columns, forms, params, len(release.untagged)):
        say(printable(line))
    require_publishable(release, forms)
    consume(published_pieces(workspace))  # A fault in the file should show before the upload, not after it.
    version = release.manifest["version"]
    with scratch_folder(workspace) as folder:
        write_public_copy(release, folder, columns, forms, params)
        del forms
        links = Release(folder, ["origin"]).photos["is_link"]
        megabytes = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
        say(
            f"Version {version} is {megabytes:,.1f} MB: "
            f"{(~links).sum():,} photos as bytes, and {links.sum():,} as links."
        )
        is_published = target.is_published(folder, version)
        if not dry_run:
            # Before the upload: one that is cut short may have shown some of the photos already.
            _remember(workspace, release, Release(folder))
        if is_published:
            say(f"{target} holds exactly this already.")
        elif dry_run:
            say(f"This would be published to {target}. Nothing was written.")
        else:
            target.upload(folder, version)
            say(f"Published to {target}.")


def _remember(workspace: Workspace, release: Release, copy: Release) -> None:
    if added := add_pins(workspace, pins_of(release)):
        say(f"Added {added:,} pins to {workspace.pinned_splits}, so later versions keep these splits.")
    photos = stage_photos(workspace, "split", ["photo_id", "phash"])
    record_published(workspace, release, copy, photos.set_index("photo_id")["phash"])


def checked_release(workspace: Workspace, folder: Path, columns: Sequence[str] = PHOTO_COLUMNS) -> Release:
    release = Release(folder, columns)
    for fault in find_faults(folder):
        remedy = f"; to mend it, {REMEDY}" if folder == workspace.release else ""
        raise UserError(f"{folder} is damaged: {fault}. `curate verify` lists every fault{remedy}")
    return release
