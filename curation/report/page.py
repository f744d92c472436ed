"""Writing a self-contained page from a template that extends `base.html`."""

from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from menuset.files.atomic import atomic_file


def write_page(path: Path, package: str, template: str, **context: Any) -> None:
    """Render a template from the `templates` folder of `package`."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("curation.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": _number, "clip": _clip}
    with atomic_file(path) as scratch:
        scratch.write_bytes(environment.get_template(template).render(context).encode())


def _number(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")


def _clip(text: str, length: int = 120) -> str:
    """Scraped text has no limit of length, and the page has one."""
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-length // 2 :]}"
