"""Naming the dish in new photos, and the restaurant that served it."""

from recognition.prediction.answers import Guess, Plate, Prediction

__all__ = ["Guess", "Plate", "Prediction"]
