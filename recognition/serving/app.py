"""The HTTP endpoints."""

import hashlib
import hmac
import traceback
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response, Security
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from curation.decoding import UnreadablePhotoError
from curation.reasons import Reason
from menuset.console import say
from menuset.errors import UserError
from menuset.files.text import encodable
from menuset.web.guard import Guard
from recognition.serving import schema
from recognition.serving.form import received_form
from recognition.serving.pages import add_pages
from recognition.serving.service import Service


def make_app(service: Service, token: str | None = None) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        service.close()

    # FastAPI's own pages load their scripts from the internet.
    app = FastAPI(
        title="menuset", version=version("menuset"), docs_url=None, redoc_url=None, lifespan=lifespan
    )

    @app.post(
        "/predict",
        operation_id="predict",
        response_model=schema.Answer,
        response_description="The answer.",
        responses=schema.refusals(has_token=bool(token)),
        openapi_extra=schema.REQUEST_BODY,
        dependencies=[Security(HTTPBearer(auto_error=False))] if token else [],
    )
    async def predict(request: Request) -> Response:
        """Name the dish in a photo, as `recognize predict --json` does. Nothing is stored or logged."""
        if token and not _has_token(request, token):
            detail = "send the server's token, as `Authorization: Bearer TOKEN`"
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
        service.requests.require()
        try:
            async with received_form(request, service.memory) as form:
                answer = await service.answer(form, request.is_disconnected)
        except HTTPException:
            raise
        except Exception as error:
            raise _refusal(error) from None
        return Response(answer, media_type="application/json")

    @app.get("/health", operation_id="health", response_description="The server is ready.")
    async def health() -> schema.Health:
        """Whether the server is up. It needs no token, and answers under any load."""
        return schema.Health("ok", service.parts.version)

    catalog = service.parts.catalog
    add_pages(app, has_token=bool(token), has_places=bool(catalog and len(catalog.dishes)))
    return Guard(app, any_host=bool(token))


def _has_token(request: Request, token: str) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    # Digests, so that the time tells nothing of the token's length either.
    theirs, ours = (hashlib.sha256(text.encode()).digest() for text in (given.strip(), token))
    return hmac.compare_digest(theirs, ours) and scheme.lower() == "bearer"


def _refusal(error: Exception) -> HTTPException:
    if isinstance(error, UnreadablePhotoError):
        return HTTPException(413 if error.reason == Reason.TOO_LARGE else 422, f"the photo: {error}")
    if isinstance(error, UserError):
        return HTTPException(422, encodable(str(error)))
    if isinstance(error, ClientDisconnect):
        return HTTPException(400, "the client has gone")
    # Not the error's message, which may quote the request.
    frames = traceback.extract_tb(error.__traceback__)
    trail = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    say(f"error: a request failed with {type(error).__name__} at {trail}")
    return HTTPException(500, "the server failed; its log says where")
