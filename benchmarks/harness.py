"""Timing whole commands, and giving each peer its own virtual environment (with uv)."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from platformdirs import user_cache_path

PEERS = Path(__file__).with_name("peers")
QUIET = {
    "NO_ALBUMENTATIONS_UPDATE": "1",
    "WANDB_MODE": "disabled",
    "WANDB_ERROR_REPORTING": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DVC_NO_ANALYTICS": "1",
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_gb: float  # Of the process and its children together.
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_gb:.2f} GB"


def timed(*command: object, cwd: Path) -> Cost:
    """Run a command with no cache from elsewhere."""
    environment = {key: value for key, value in os.environ.items() if key != "MENUSET_CACHE"} | QUIET
    cwd.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), cwd=cwd, env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
                )
                process.wait(0.25)
                break
        seconds = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if process.wait():
        sys.exit(f"{command} failed:\n{output[-3000:]}")
    return Cost(seconds, peak / 1e9, output)


def peer(name: str, *requirements: str) -> Path:
    """The `bin` folder of the peer's environment, which is made on first use."""
    home = user_cache_path("menuset") / "peers" / name
    if not (home / "ready").exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, home], check=True)
        subprocess.run([*uv, "pip", "install", "--python", home, *requirements], check=True)
        (home / "ready").touch()
    return home / "bin"
