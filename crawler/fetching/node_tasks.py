"""A crawl's Ray tasks. They are apart from the rest so that each CPU's process need not import Scrapy."""

from collections.abc import Callable
from typing import Any

from crawler.extract.printed import has_ocr
from crawler.fetching import browser
from crawler.fetching.nodes import MissingExtraError
from crawler.fetching.readers import own_reader
from crawler.tasks import TaskReason


def extras() -> set[TaskReason]:
    """Those that this machine has, each as the outcome that it prevents."""
    found = {TaskReason.NEEDS_OCR: has_ocr(), TaskReason.NEEDS_JAVASCRIPT: browser.is_available()}
    return {reason for reason, is_here in found.items() if is_here}


def call(is_quick: bool, extra: TaskReason | None, function: Callable[..., Any], *arguments: Any) -> Any:
    if extra and extra not in extras():
        return MissingExtraError()
    try:
        return function(*arguments) if is_quick else own_reader().call(function, *arguments)
    except Exception as error:  # Or Ray would wrap it, as it does its own.
        return error
