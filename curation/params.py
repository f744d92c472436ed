"""Curation's sections of params.yaml."""

import re
from typing import Literal

from pydantic import Field, field_validator

from menuset.params import DEFAULT_PARAMS, Section, read_yaml
from menuset.user_code import UserCode
from menuset.workspace import Workspace

_NUMBER = "(0|[1-9][0-9]*)"
_LABEL = r"[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*"
SEMANTIC_VERSION = re.compile(rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(-{_LABEL})?(\+{_LABEL})?")


FILTER_CODE = "the code of images.filters"


class ImagesParams(Section):
    min_side: int = Field(ge=1)
    min_sharpness: float = Field(ge=0, allow_inf_nan=False)
    min_brightness: float = Field(ge=0, le=1)
    max_brightness: float = Field(ge=0, le=1)
    filters: list[str]

    def filter_code(self, workspace: Workspace) -> list[UserCode]:
        return [UserCode(workspace.root, "images.filters", name) for name in self.filters]

    def recorded(self, workspace: Workspace) -> dict[str, object]:
        """What a release notes of these: only departures from the defaults, which older releases had."""
        defaults = read_yaml(DEFAULT_PARAMS)["images"]
        changed = {f"images.{key}": value for key, value in self if value != defaults[key]}
        digests = [code.digest() for code in self.filter_code(workspace)]
        return changed | ({FILTER_CODE: digests} if digests else {})


class FilterParams(Section):
    min_photos: int = Field(ge=1)
    pool_by_name: bool


class SplitParams(Section):
    by: Literal["dish", "restaurant", "photo", "origin"]
    seed: int


class ReleaseParams(Section):
    version: str

    @field_validator("version", mode="before")
    @classmethod
    def _is_semantic(cls, version: object) -> object:
        # A number is not padded to three parts, since YAML reads 1.10 as 1.1.
        if not SEMANTIC_VERSION.fullmatch(str(version)):
            raise ValueError("write a semantic version of three numbers, such as 1.1.0")
        return version


class PublishParams(Section):
    columns: list[str]
    creator: str | None
    url: str | None = Field(pattern=r"^https?://[^\s@]+$")


SECTIONS: dict[str, type[Section]] = {
    "images": ImagesParams,
    "filter": FilterParams,
    "split": SplitParams,
    "release": ReleaseParams,
}


def curation_params(workspace: Workspace) -> dict[str, object]:
    """Every parameter that a release is built with, by its dotted name."""
    return workspace.params("images", ImagesParams).recorded(workspace) | {
        f"{name}.{key}": value
        for name in ("filter", "split", "release")
        for key, value in workspace.params(name, SECTIONS[name])
    }
