"""Receiving a request's form, in memory alone."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WithJsonSchema, model_validator
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from menuset.errors import UserError
from recognition.serving import limits

# Its warnings quote the body.
logging.getLogger("python_multipart").setLevel(logging.CRITICAL)

MEDIA_TYPE = "multipart/form-data"
FILE = WithJsonSchema({"type": "string", "format": "binary"})


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    photo: Annotated[Upload, FILE] = Field(description="A JPEG, HEIC, PNG, WebP, AVIF, GIF, TIFF or BMP.")
    menu: Annotated[Upload | None, FILE] = Field(
        None,
        description="The dishes to rank. As text or a file: one dish a line, JSON or CSV. "
        "As a file: also a workbook, PDF, picture or saved page.",
    )
    restaurant: str | None = Field(
        None,
        max_length=limits.MAX_RESTAURANT_CHARACTERS,
        description="A restaurant in the release: its name, part of it, or its id.",
    )
    at: str | None = Field(
        None, max_length=100, description="LAT,LON in degrees, in place of the photo's GPS position."
    )
    top: int | None = Field(
        None, ge=1, le=limits.MAX_TOP, description="Dishes to give: all of a menu, or else 10."
    )
    multi: bool = Field(False, description="Also name each plate on a table, with its box.")

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.menu and (self.restaurant or self.at):
            raise UserError("a menu ranks only its own dishes; leave out `restaurant` and `at`")
        return self


class _Parser(MultiPartParser):
    # Past this size, a file would be moved to the disk.
    spool_max_size = limits.MAX_BODY_BYTES + 1


@asynccontextmanager
async def received_form(request: Request, memory: limits.Allowance) -> AsyncIterator[Form]:
    """Its bytes count against `memory` as they arrive, so a slow upload takes up next to nothing."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != MEDIA_TYPE:
        raise HTTPException(415, f"send {MEDIA_TYPE}, with a file named `photo`")
    if request.query_params:
        raise UserError("give every field in the form, and none in the address")
    _require_size(int(request.headers.get("content-length", 0)))
    received = 0

    async def chunks() -> AsyncGenerator[bytes, None]:
        nonlocal received
        stream = request.stream()
        while chunk := await asyncio.wait_for(anext(stream, b""), limits.PAUSE_SECONDS):
            _require_size(received + len(chunk))
            memory.take(len(chunk))
            received += len(chunk)
            yield chunk

    try:
        yield await _checked(await _parsed(request, chunks()))
    finally:
        memory.give_back(received)


def _require_size(size: int) -> None:
    if size > limits.MAX_BODY_BYTES:
        raise HTTPException(413, f"the request is over {limits.MAX_BODY_BYTES // 10**6} MB")


async def _parsed(request: Request, chunks: AsyncGenerator[bytes, None]) -> FormData:
    most = len(Form.model_fields)
    parser = _Parser(
        request.headers, chunks, max_files=most, max_fields=most, max_part_size=limits.MAX_FIELD_BYTES
    )
    try:
        async with asyncio.timeout(limits.UPLOAD_SECONDS):
            return await parser.parse()
    except TimeoutError:
        raise HTTPException(408, "the upload was too slow") from None
    except MultiPartException as error:
        raise HTTPException(400, f"the form cannot be read: {error.message}") from None


async def _checked(data: FormData) -> Form:
    """An empty field counts as left out, since that is how a browser sends one."""
    fields: dict[str, str | Upload] = {}
    for name, value in data.multi_items():
        if name in fields:
            raise UserError(f"`{name:.40}` is given twice")
        if isinstance(value, str):
            if value.strip():
                fields[name] = Upload("", value.encode()) if name == "menu" else value
        elif value.filename or value.size:
            fields[name] = Upload(value.filename or "", await value.read())
    await data.close()
    if not isinstance(photo := fields.get("photo"), Upload):
        raise UserError("the form has no file named `photo`")
    if len(photo.content) > limits.MAX_PHOTO_BYTES:
        raise HTTPException(413, f"the photo is over {limits.MAX_PHOTO_BYTES // 10**6} MB")
    if unknown := sorted(fields.keys() - Form.model_fields.keys()):
        raise UserError(f"there is no field `{unknown[0]:.40}`; there are {', '.join(Form.model_fields)}")
    try:
        return Form.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"`{problem['loc'][0]}`: {problem['msg']}") from None
