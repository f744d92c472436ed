"""The Ray cluster that `compute.ray` in params.yaml names. Without one, nothing imports Ray."""

import atexit
import logging
import os
from types import ModuleType
from typing import Annotated

from pydantic import StringConstraints

from menuset.errors import UserError
from menuset.params import Section
from menuset.workspace import Workspace


class ComputeParams(Section):
    ray: str | None
    s3: Annotated[str, StringConstraints(pattern="(?i)^s3://[^/]")] | None


def connected_ray(workspace: Workspace) -> ModuleType | None:
    """Ray, connected to the cluster; or nothing, when the work is to be done here."""
    address = workspace.params("compute", ComputeParams).ray
    if not address:
        return None
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError as error:
        raise UserError(
            "compute.ray needs the ray extra: run `pip install '.[ray]'` in menuset's source folder"
        ) from error
    if not ray.is_initialized():
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError) as error:
            raise UserError(f"no Ray cluster answers at {address}; check compute.ray") from error
        # Ray's own handler would first sleep for the workers' logs, which are not shown.
        atexit.register(ray.shutdown)
    return ray
