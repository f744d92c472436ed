"""The subcommands of `curate` that share a release, or work on a shared one."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from crawler.commands.common import AllowHost, Concurrency, Delay, Timeout
from crawler.fetching.options import DEFAULT_CONCURRENCY, DEFAULT_DELAY, DEFAULT_TIMEOUT, FetchOptions
from menuset.console import printable
from menuset.errors import UserError
from menuset.workspace import Workspace

HERE = Workspace()
RIGHTS, RIGHTS_OF = "--i-hold-the-rights", "--rights-of"


class PublishCommand(TyperCommand):
    """Lets one option stand bare or name crawls, which Typer's own options cannot."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words, named, follows_flag = list(args), [], False
        for position, word in enumerate(args):
            if word.startswith(f"{RIGHTS}="):
                words[position] = word.replace(RIGHTS, RIGHTS_OF, 1)
            if word.startswith("-"):
                follows_flag = word == RIGHTS
            elif follows_flag:
                named.append(position)
        if len(named) == sum(not word.startswith("-") for word in args):
            named = named[:-1]  # The last is the target.
        for position in named:
            words[position] = f"{RIGHTS_OF}={args[position]}"
        return super().parse_args(ctx, words)


def publish(
    target: Annotated[str, Argument(metavar="TARGET")],
    holds_rights: Annotated[
        bool,
        Option(
            RIGHTS,
            help=f"State that every photo is yours to share, as bytes. "
            f"{RIGHTS}=CRAWL,CRAWL states it of those crawls alone.",
        ),
    ] = False,
    crawls: Annotated[list[str] | None, Option(RIGHTS_OF, hidden=True)] = None,
    public: Annotated[bool, Option("--public", help="Make a new Hub repository public.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the columns and rights, and publish nothing.")
    ] = False,
) -> None:
    """Publish the release to a folder, s3://bucket/prefix or hf://user/repo.

    Openly licensed photos go as bytes, and the rest as URL and hash. splits.csv then pins the splits.

    Example: curate publish hf://me/my-dataset --dry-run
    """
    from curation.publishing.publish import publish

    names = [name.strip() for listed in crawls or () for name in listed.split(",")]
    publish(HERE, target, names or holds_rights, public, dry_run)


def rebuild(
    release: Annotated[Path, Argument(metavar="RELEASE")],
    out: Annotated[Path, Option(help="Where to write the copy that has the photos.")] = HERE.rebuilt,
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

    options = FetchOptions(delay, concurrency, timeout, allowed_hosts=allow_host)
    rebuild(HERE, release, out, options, base_url)


def verify(release: Annotated[Path, Argument(metavar="RELEASE")] = HERE.release) -> None:
    """Check a release's sums, schema, photo minimum, leaks and shares.

    Example: curate verify downloaded/
    """
    from curation.release.reader import Release
    from curation.release.verification import find_faults
    from curation.splitting.shares import far_off_notes

    faults = find_faults(release)
    for fault in faults:
        print(printable(fault))
    if faults:
        raise UserError(f"{release} failed {len(faults):,} of its checks")
    whole = Release(release, ["photo_id", "origin", "given_split", "label_source"])
    notes = far_off_notes(whole.photos, whole.manifest["split_by"])
    print(*notes, f"{release} is {'otherwise ' if notes else ''}sound.", sep="\n")


def diff(
    old: Annotated[Path, Argument(metavar="OLD")], new: Annotated[Path, Argument(metavar="NEW")]
) -> None:
    """Say what was added, removed and moved between two releases.

    Example: curate diff published/ datasets/release
    """
    from curation.release.difference import describe_difference
    from curation.release.reader import Release

    print(printable(describe_difference(Release(old), Release(new))))
