"""The models that `train.model` selects from. Each is imported only when it is selected."""

from pkgutil import resolve_name

from menuset.errors import UserError
from menuset.user_code import UserCode
from menuset.workspace import Workspace
from recognition.models.base import Model
from recognition.requirements import require_model_extra

MODELS = {
    "bolanos": "recognition.baselines.bolanos.model:Bolanos",
    "mkl": "recognition.baselines.mkl.model:Mkl",
    "zero-shot": "recognition.models.zero_shot:ZeroShot",
    "default": "recognition.models.default:Default",
}


def model_class(workspace: Workspace, name: str) -> type[Model]:
    if name in MODELS:
        require_model_extra(name)
        return resolve_name(MODELS[name])
    if ":" not in name:
        raise UserError(
            f"there is no model named {name!r}; train.model is one of {', '.join(MODELS)}, or module:name"
        )
    found = (code := UserCode(workspace.root, "train.model", name)).load()
    if not (isinstance(found, type) and issubclass(found, Model)):
        raise UserError(f"{code} is not a subclass of recognition.models.base.Model")
    if missing := sorted(found.__abstractmethods__):
        raise UserError(f"{code} lacks {', '.join(missing)}")
    return found
