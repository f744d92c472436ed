"""Whether the release follows from today's parameters, decisions and crawls."""

from crawler.snapshot.collect import outdated_snapshot
from crawler.snapshot.manifest import snapshot_hash
from curation.decisions.overrides import decisions_hash, read_decisions
from curation.decisions.pins import pins_of, read_pins
from curation.decisions.resolver import PHOTO_ID
from curation.decisions.takedowns import taken_down_pictures
from curation.params import curation_params
from curation.release.reader import BUILT_FROM, Release
from menuset import paths
from menuset.errors import UserError


def require_current(release: Release) -> None:
    if change := _change_since(release):
        raise UserError(f"the release is older than {change}; run `dvc repro` first")
    if unapplied := release.manifest[BUILT_FROM]["unapplied"]:
        more = f" ({len(unapplied) - 1:,} more rows fail too)" if len(unapplied) > 1 else ""
        raise UserError(f"{paths.OVERRIDES} cannot be applied: {unapplied[0]}{more}. Mend or remove the row")


def _change_since(release: Release) -> str | None:
    if not (built_from := release.manifest.get(BUILT_FROM)):
        return "this version of menuset"
    if built_from["overrides"] != decisions_hash(read_decisions()):
        return f"the decisions in {paths.OVERRIDES}"
    if taken_down_pictures().intersection(release.photos["photo_id"].tolist()):
        return f"the takedowns in {paths.DECISIONS}"
    used = built_from["params"] | {"release.version": release.manifest["version"]}
    for name, value in curation_params().items():
        if used[name] != value:
            return f"{name} in {paths.PARAMS}"
    pins = read_pins()
    if any(
        PHOTO_ID.fullmatch(key) and pins.get(key, split) != split for key, split in pins_of(release).items()
    ):
        return f"the pins in {paths.PINNED_SPLITS}"
    return "the snapshot" if built_from["snapshot"] != snapshot_hash(paths.SNAPSHOT) else outdated_snapshot()
