"""Curation's sections of params.yaml."""

from typing import Literal

from pydantic import Field

from crawler.params import Section


class FilterParams(Section):
    min_photos: int = Field(ge=1)
    pool_by_name: bool


class SplitParams(Section):
    by: Literal["dish", "restaurant", "photo", "origin"]
    seed: int
