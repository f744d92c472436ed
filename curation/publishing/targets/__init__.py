"""The places that a release can be published to."""

import re
from pathlib import Path

from curation.publishing.targets.base import Target
from curation.publishing.targets.folder import FolderTarget
from curation.publishing.targets.hub import HubTarget
from curation.publishing.targets.s3 import S3Target
from menuset.errors import UserError

__all__ = ["Target", "target_for"]

CHOICES = "give a folder, s3://BUCKET/PREFIX or hf://USER/REPO"


def target_for(text: str, public: bool = False) -> Target:
    """The target that the user named. `public` applies to a Hub repository that does not exist yet."""
    if not (text := text.strip()):
        raise UserError(f"the target is empty; {CHOICES}")
    # One slash is enough, so that a mistyped address never becomes a folder called "s3:".
    if not (address := re.fullmatch(r"([a-zA-Z][a-zA-Z0-9+.-]+):/+(.*)", text)):
        return FolderTarget(Path(text))
    scheme, path = address[1].lower(), address[2].strip("/")
    if scheme not in ("s3", "hf"):
        raise UserError(f"cannot publish to {scheme}://; {CHOICES}")
    if ":" in path.partition("/")[0]:
        raise UserError(f"{scheme}:// takes no credentials, host or port; set those in the environment")
    return S3Target(path) if scheme == "s3" else HubTarget(path, public)
