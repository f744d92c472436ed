"""The subcommands of `curate` that share a release, or work on a shared one."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crawler import paths
from crawler.commands.common import AllowHost, Concurrency, Delay, Timeout
from crawler.console import printable
from crawler.errors import UserError
from crawler.fetching.options import DEFAULT_CONCURRENCY, DEFAULT_DELAY, DEFAULT_TIMEOUT, FetchOptions


def publish(
    target: Annotated[str, Argument(metavar="TARGET")],
    holds_rights: Annotated[
        bool, Option("--i-hold-the-rights", help="State that every photo is yours to share, as bytes.")
    ] = False,
    public: Annotated[bool, Option("--public", help="Make a new Hub repository public.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Check everything, and publish nothing.")] = False,
) -> None:
    """Publish the release to a folder, s3://bucket/prefix or hf://user/repo.

    Openly licensed photos go as bytes, and the rest as URL and hash. splits.csv then pins the splits.

    Example: curate publish hf://me/my-dataset --dry-run
    """
    from curation.publishing.publish import publish

    publish(target, holds_rights, public, dry_run)


def rebuild(
    release: Annotated[Path, Argument(metavar="RELEASE")],
    out: Annotated[Path, Option(help="Where to write the copy that has the photos.")] = paths.REBUILT,
    base_url: Annotated[str | None, Option(help="Ask this host for every link's path.")] = None,
    delay: Delay = DEFAULT_DELAY,
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
    timeout: Timeout = DEFAULT_TIMEOUT,
    allow_host: AllowHost = None,
) -> None:
    """Fetch the photos that a release holds as links, and list those gone or changed.

    Example: curate rebuild downloaded/ --out complete/
    """
    from curation.publishing.rebuild import rebuild

    rebuild(release, out, FetchOptions(delay, concurrency, timeout, allowed_hosts=allow_host), base_url)


def verify(release: Annotated[Path, Argument(metavar="RELEASE")] = paths.RELEASE) -> None:
    """Check a release's sums, schema, photo minimum, leaks and shares.

    Example: curate verify downloaded/
    """
    from curation.release_reader import Release
    from curation.splitting.shares import far_off_notes
    from curation.verification import find_faults

    faults = find_faults(release)
    for fault in faults:
        print(printable(fault))
    if faults:
        raise UserError(f"{release} failed {len(faults):,} of its checks")
    whole = Release(release)
    notes = far_off_notes(whole.photos, whole.manifest["split_by"])
    print(*notes, f"{release} is {'otherwise ' if notes else ''}sound.", sep="\n")


def diff(
    old: Annotated[Path, Argument(metavar="OLD")], new: Annotated[Path, Argument(metavar="NEW")]
) -> None:
    """Say what was added, removed and moved between two releases.

    Example: curate diff published/ datasets/release
    """
    from curation.difference import describe_difference
    from curation.release_reader import Release

    print(printable(describe_difference(Release(old), Release(new))))
