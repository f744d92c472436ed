"""Reading `params.yaml`. What it leaves out comes from `default_params.yaml`."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from ruamel.yaml import YAML, YAMLError

from crawler import paths
from crawler.errors import UserError

DEFAULT_PARAMS = Path(__file__).with_name("default_params.yaml")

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


def load_params(key: str, shape: type[T]) -> T:
    value = read_yaml(DEFAULT_PARAMS)[key]
    given = read_yaml(paths.PARAMS).get(key) if paths.PARAMS.exists() else None
    if isinstance(given, dict) and isinstance(value, dict):
        value = {**value, **{name: item for name, item in given.items() if item is not None}}
    elif given is not None:
        value = given
    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(map(str, (key, *problem["loc"])))
        raise UserError(f"{paths.PARAMS}: {name}: {problem['msg']} (found {problem['input']!r})") from error
