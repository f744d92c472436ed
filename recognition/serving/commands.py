"""`recognize serve` and `recognize bundle`."""

import re
import signal
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from menuset.errors import UserError
from recognition.requirements import require_cpu_extra

TOKEN_VARIABLE = "MENUSET_TOKEN"
ReleaseOption = Annotated[
    Path | None, Option(metavar="PATH", help="A release's folder, such as one you downloaded.")
]
EncoderOption = Annotated[
    str | None, Option(metavar="NAME", help="base, large or module:name, in place of embed.encoder.")
]


def serve(
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        Option(
            envvar=TOKEN_VARIABLE,
            metavar="TEXT",
            help=f"What clients must send. Prefer {TOKEN_VARIABLE}, since others can read a command line.",
        ),
    ] = None,
    bundle: Annotated[
        Path | None, Option(metavar="DIR", help="What `recognize bundle` wrote, in place of a workspace.")
    ] = None,
    release: ReleaseOption = None,
    encoder: EncoderOption = None,
) -> None:
    """Answer POST /predict as `predict --json` does, with a page for phones at / and the API at /docs.

    Example: recognize serve --port 8000
    """
    from menuset.web import serving
    from menuset.web.guard import is_loopback

    if token is None and not is_loopback(host):
        raise UserError(
            f"other machines could reach {host or 'every address'}; set {TOKEN_VARIABLE} to a long secret"
        )
    if token is not None and not re.fullmatch(r"[!-~]+", token):
        raise UserError("a token is ASCII letters, digits and signs, with no spaces")
    require_cpu_extra()
    with serving.listen(host, port) as listener:
        from threadpoolctl import threadpool_limits

        from recognition.prediction.recognizer import Recognizer
        from recognition.serving.app import make_app
        from recognition.serving.bundle import MANIFEST, read_bundle
        from recognition.serving.parts import workspace_parts
        from recognition.serving.service import Service

        if bundle is None and Path(MANIFEST).is_file():
            bundle = Path()
        if bundle and (release or encoder):
            raise UserError("a bundle has its own release and encoder; leave out --release and --encoder")
        parts = read_bundle(bundle) if bundle else workspace_parts(Recognizer(".", release, encoder))
        # As Ctrl-C, so that the menu readers' processes are cleaned up after.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        # Each core has a photo already, and idle BLAS threads would spin.
        with threadpool_limits(1, "blas"):
            serving.serve(make_app(Service(parts), token), listener)


def bundle(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder, or an earlier bundle.")],
    release: ReleaseOption = None,
    encoder: EncoderOption = None,
) -> None:
    """Write all that `serve` needs, without photos, for a machine with no workspace or network.

    Example: recognize bundle ../bundle
    """
    require_cpu_extra()
    from recognition.prediction.recognizer import Recognizer
    from recognition.serving.bundle import write_bundle

    write_bundle(Recognizer(".", release, encoder), folder)
