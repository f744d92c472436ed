import pytest


@pytest.fixture
def few_general_names(monkeypatch):
    """The whole list takes a minute to embed."""
    monkeypatch.setattr("recognition.general.GENERAL_NAMES", ("french fries", "ice cream", "pizza", "sushi"))
