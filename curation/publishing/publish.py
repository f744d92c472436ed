"""`curate publish`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from crawler import paths
from crawler.console import say
from crawler.errors import UserError
from curation.pins import add_pins, pins_of, read_pins
from curation.publishing.copies import write_public_copy
from curation.publishing.rights import require_publishable
from curation.publishing.targets import target_for
from curation.release_reader import Release
from curation.verification import find_faults


def publish(destination: str, holds_rights: bool, public: bool, dry_run: bool) -> None:
    target = target_for(destination, public)
    release = checked_release(paths.RELEASE)
    require_publishable(release, holds_rights)
    read_pins()  # A fault in the file should show before the upload, not after it.
    version = release.manifest["version"]
    # Beside the release, since the system's temporary folder is often too small for it.
    with TemporaryDirectory(dir=paths.DATASETS, prefix=".publishing-") as scratch:
        folder = Path(scratch)
        write_public_copy(release, folder, holds_rights)
        links = Release(folder).photos["is_link"]
        megabytes = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
        say(
            f"Version {version} is {megabytes:,.1f} MB: "
            f"{(~links).sum():,} photos as bytes, and {links.sum():,} as links."
        )
        if target.is_published(folder, version):
            say(f"{target} holds exactly this already.")
        elif dry_run:
            say(f"This would be published to {target}. Nothing was written.")
        else:
            target.upload(folder, version)
            say(f"Published to {target}.")
    if not dry_run and (added := add_pins(pins_of(release))):
        say(f"Added {added:,} pins to {paths.PINNED_SPLITS}, so later versions keep these splits.")


def checked_release(folder: Path) -> Release:
    release = Release(folder)
    for fault in find_faults(folder):
        raise UserError(f"{folder} is damaged: {fault}. `curate verify` lists every fault")
    return release
