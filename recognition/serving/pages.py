"""The page for phones, and the OpenAPI document as a page."""

from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Response
from jinja2 import Environment, PackageLoader

from recognition.serving import limits

PACKAGE = "recognition.serving"


def add_pages(app: FastAPI, has_token: bool, has_places: bool) -> None:
    """Call it last, since it describes the endpoints that are there."""
    templates = Environment(loader=PackageLoader(PACKAGE), autoescape=True, trim_blocks=True)
    templates.filters["type_name"] = _type_name
    context = {"api": app.openapi(), "has_token": has_token, "has_places": has_places, "limits": limits}
    styles = (files("curation.report") / "templates" / "style.css", files(PACKAGE) / "static" / "serve.css")
    for path, text, kind in (
        ("/", templates.get_template("phone.html").render(context), "text/html"),
        ("/docs", templates.get_template("api.html").render(context), "text/html"),
        ("/style.css", "".join(file.read_text("utf-8") for file in styles), "text/css"),
        ("/phone.js", (files(PACKAGE) / "static" / "phone.js").read_text("utf-8"), "text/javascript"),
    ):
        app.add_api_route(path, _giving(text, kind), include_in_schema=False)


def _giving(text: str, kind: str) -> Callable[[], Awaitable[Response]]:
    async def give() -> Response:
        return Response(text, media_type=kind)

    return give


def _type_name(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/")[2]
    if options := schema.get("enum") or [_type_name(each) for each in schema.get("anyOf", ())]:
        return " or ".join(options)
    if "items" in schema:
        return f"list of {_type_name(schema['items'])}"
    return "file" if schema.get("format") == "binary" else str(schema["type"])
