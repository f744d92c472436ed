"""The server behind `curate review`."""

import signal
import sys
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from threading import Thread

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from curation.review.routes import router
from curation.review.workbench import Workbench
from menuset.errors import UserError
from menuset.params import PIPELINE
from menuset.web.guard import Guard
from menuset.web.serving import LOOPBACK, listen, serve
from menuset.workspace import Workspace

STATIC = Path(__file__).with_name("static")
REPORT_STYLE = Path(__file__).parents[1] / "report" / "templates" / "style.css"


def review_app(bench: Workbench) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        bench.build.stop()

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.state.bench = bench
    app.include_router(router)

    @app.exception_handler(UserError)
    def refuse(_: Request, error: UserError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 409)

    @app.exception_handler(OSError)
    def explain(_: Request, error: OSError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 503)

    @app.get("/report.css")
    def report_style() -> FileResponse:
        return FileResponse(REPORT_STYLE)

    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return Guard(app)


def run_review(workspace: Workspace, port: int, open_browser: bool) -> None:
    if not (workspace.root / PIPELINE).exists() and not workspace.datasets.is_dir():
        raise UserError("This folder is no workspace. Go to one, or make one with `curate init DIR`.")

    def show(url: str) -> None:
        if open_browser and sys.stdout.isatty():
            Thread(target=webbrowser.open, args=[url], daemon=True).start()

    # As Ctrl-C, so that the temporary folder is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    listener = listen(LOOPBACK, port)
    serve(review_app(Workbench(workspace)), listener, show)
