"""What the OpenAPI document says of requests and answers."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, Field

from curation.decoding import MAX_PIXELS
from recognition.prediction import answers
from recognition.prediction.typed_menu import MAX_DISHES
from recognition.serving import limits
from recognition.serving.form import MEDIA_TYPE, Form

REQUEST_BODY = {
    "requestBody": {"required": True, "content": {MEDIA_TYPE: {"schema": Form.model_json_schema()}}}
}
REFUSALS = {
    400: f"The form is malformed, or a field that is no file is over {limits.MAX_FIELD_BYTES // 10**6} MB.",
    401: "The token is missing or wrong.",
    403: "The request comes from another site's page, or names another host.",
    408: f"The upload paused for {limits.PAUSE_SECONDS} seconds, or took over {limits.UPLOAD_SECONDS}.",
    413: f"The request is over {limits.MAX_BODY_BYTES // 10**6} MB, or the photo is over "
    f"{limits.MAX_PHOTO_BYTES // 10**6} MB or {MAX_PIXELS // 10**6} megapixels.",
    415: f"The body is not {MEDIA_TYPE}.",
    422: f"A field cannot be used, as a damaged photo or a menu of over {MAX_DISHES:,} dishes.",
    503: "The server is busy. Try again after the seconds in Retry-After.",
}


class Prediction(BaseModel):
    ranking: list[answers.Guess] = Field(description="The likeliest dish first.")
    not_food: float = Field(description="The probability that the photo shows no food.")
    not_on_menu: float = Field(description="With `not_food` and the scores of all dishes, it sums to one.")
    answer: answers.Answer = Field(description="The likeliest, with all dishes counted together.")
    scope: answers.Scope = Field(description="What was ranked.")
    note: str | None = Field(description="A sentence, such as why all dishes were ranked.")
    general: answers.GeneralName | None = Field(description="Only where no menu fits.")


class Plate(Prediction):
    box: list[int] = Field(description="Left, top, right and bottom, in pixels of the upright photo.")


class Answer(Prediction):
    photo: str = Field(description="The file's name, as it was sent.")
    plates: list[Plate] = Field([], description="Only with `multi`.")


@dataclass(frozen=True)
class Health:
    status: str
    version: Annotated[str, Field(description="Changes with the encoder, the model or the release.")]


@dataclass(frozen=True)
class Refusal:
    detail: Annotated[str, Field(description="The cause, in one line.")]


def refusals(has_token: bool) -> dict[int | str, dict[str, Any]]:
    return {
        status: {"description": text, "model": Refusal}
        for status, text in REFUSALS.items()
        if has_token or status != 401
    }
