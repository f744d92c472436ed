"""The default model."""

from recognition.models.zero_shot import ZeroShot


class Default(ZeroShot):
    pass
