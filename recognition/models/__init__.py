"""The models that `train.model` selects from. Each is imported only when it is selected."""

from pkgutil import resolve_name

from menuset.errors import UserError
from recognition.models.base import Model

MODELS = {
    "bolanos": "recognition.baselines.bolanos:Bolanos",
    "mkl": "recognition.baselines.mkl:Mkl",
    "zero-shot": "recognition.models.zero_shot:ZeroShot",
    "default": "recognition.models.default:Default",
}


def model_class(name: str) -> type[Model]:
    if name not in MODELS:
        raise UserError(f"there is no model named {name!r}; train.model is one of {', '.join(MODELS)}")
    return resolve_name(MODELS[name])
