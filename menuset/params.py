"""Reading `params.yaml`. What it leaves out comes from `default_params.yaml`."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from ruamel.yaml import YAML, YAMLError

from menuset.errors import UserError

DEFAULT_PARAMS = Path(__file__).with_name("default_params.yaml")

PIPELINE = Path("dvc.yaml")

T = TypeVar("T")


class Section(BaseModel):
    """One stage's parameters. An unknown key is refused, since it is usually a typing mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def read_yaml(path: Path) -> Any:
    try:
        content = YAML().load(path.read_bytes())
    except YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict | None):
        raise UserError(f"{path} must hold `key: value` lines")
    return content or {}


def read_section(file: Path, key: str, shape: type[T]) -> T:
    defaults = read_yaml(DEFAULT_PARAMS)
    sections = read_yaml(file) if file.exists() else {}
    _require_known(file, sections, defaults)
    value, given = defaults[key], sections.get(key)
    if isinstance(given, dict) and isinstance(value, dict):
        value = {**value, **{name: item for name, item in given.items() if item is not None}}
    elif given is not None:
        value = given
    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(map(str, (key, *problem["loc"])))
        raise UserError(f"{file}: {name}: {problem['msg']} (found {problem['input']!r})") from error


def _require_known(file: Path, sections: dict[Any, Any], defaults: dict[str, Any]) -> None:
    """A section is ours, or one that a stage of the user's own reads."""
    unknown = {
        str(name) for name, value in sections.items() if name not in defaults and not _is_anchor(value)
    }
    pipelines = _pipelines(file.parent)
    while unknown and (pipeline := next(pipelines, None)):
        unknown -= _sections_read(pipeline, file, unknown)
    if unknown:
        name = min(unknown)
        owner = next(
            (key for key, value in defaults.items() if isinstance(value, dict) and name in value), ""
        )
        nearest = get_close_matches(name.lower(), list(defaults), n=1, cutoff=0)[0]
        hint = f"indent it under `{owner}:`" if owner else f"the nearest is `{nearest}`"
        raise UserError(
            f"{file}: unknown section `{name}`; {hint}. "
            f"A section of your own must be under some stage's `params` in {PIPELINE}"
        )


def _is_anchor(value: Any) -> bool:
    """What other sections repeat by YAML's `*name`."""
    return bool(getattr(getattr(value, "anchor", None), "value", None))


def _pipelines(root: Path) -> Iterator[Path]:
    """Lazily, and only near the top, since a workspace can hold many folders of photos."""
    for pattern in ("", "*/", "*/*/"):
        yield from root.glob(f"{pattern}{PIPELINE}")


def _sections_read(pipeline: Path, file: Path, names: set[str]) -> set[str]:
    """Those of `names` that a dvc.yaml lists under `params`, or uses as `${name.key}`."""
    content = read_yaml(pipeline)
    used = re.findall(r"\$\{\s*([^.\[}\s]+)", str(content))
    for stage in (content.get("stages") or {}).values():
        stage = stage.get("do", stage)
        folder = pipeline.parent / stage.get("wdir", ".")
        for entry in stage.get("params") or ():
            for listed, keys in (entry if isinstance(entry, dict) else {file.name: [entry]}).items():
                if (folder / listed).resolve() == file.resolve():
                    # A file without keys is read whole.
                    used += [str(key).partition(".")[0] for key in keys] if keys else names
    return names.intersection(used)
