"""Release -> embeddings -> model -> answers."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recognition.prediction.recognizer import Recognizer
    from recognition.prediction.typed_menu import Dish

__all__ = ["Dish", "Recognizer"]

# ONNX Runtime reports usage to its maker unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    """Imported on first use, so that --help is instant."""
    if name == "Recognizer":
        from recognition.prediction.recognizer import Recognizer

        return Recognizer
    if name == "Dish":
        from recognition.prediction.typed_menu import Dish

        return Dish
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
