"""Curation's sections of params.yaml."""

import re
from typing import Literal

from pydantic import Field, field_validator

from menuset.params import Section
from menuset.workspace import Workspace

_NUMBER = "(0|[1-9][0-9]*)"
_LABEL = r"[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*"
SEMANTIC_VERSION = re.compile(rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(-{_LABEL})?(\+{_LABEL})?")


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


SECTIONS: dict[str, type[Section]] = {"filter": FilterParams, "split": SplitParams, "release": ReleaseParams}


def curation_params(workspace: Workspace) -> dict[str, object]:
    """Every parameter that a release is built with, by its dotted name."""
    return {
        f"{name}.{key}": value
        for name, shape in SECTIONS.items()
        for key, value in workspace.params(name, shape)
    }
