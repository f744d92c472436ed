"""What the three commands share: plain help, one-line errors, messages and progress."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from menuset.errors import UserError
from menuset.user_code import explain_user_code


def make_app(help_text: str) -> typer.Typer:
    return typer.Typer(
        help=help_text,
        add_completion=False,
        rich_markup_mode=None,
        # A pretty traceback prints local variables, and those can hold an API key.
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def run_app(app: typer.Typer, explain: Callable[[BaseException], str | None]) -> None:
    """`explain` may know a better line for a failure than the error's own."""
    gc.set_threshold(10_000)  # At Python's 700, a tenth of a crawl goes to searching live objects.
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], standalone_mode=False))
    except typer.TyperException as error:
        say(f"error: {error.format_message()} See --help.")
        sys.exit(2)
    except Exception as error:
        line = explain_user_code(error) or explain(error)
        if not line and not isinstance(error, UserError | OSError):
            raise
        say(f"error: {' '.join((line or str(error)).splitlines())}")
        sys.exit(1)


def say(message: str) -> None:
    """Write to standard error, which leaves standard output to results."""
    print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Replace control characters, so that scraped text cannot drive the terminal."""
    return "".join("?" if (c < " " and c != "\n") or "\x7f" <= c <= "\x9f" else c for c in text)


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[..., None]]:
    """Yield `advance(steps=1, total=None)`. Short work shows nothing, and a log gets few updates."""
    from tqdm import tqdm

    interval = 0.2 if sys.stderr.isatty() else 30
    with tqdm(
        desc=description, total=total, delay=2, mininterval=interval, maxinterval=3600, miniters=1
    ) as bar:

        def advance(steps: int = 1, total: int | None = None) -> None:
            bar.total = total or bar.total
            bar.update(steps)

        yield advance
