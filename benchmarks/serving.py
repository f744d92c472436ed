"""`recognize serve` with 16 clients beside the encoder's own rate, and its memory over 2,000 menus.

Usage: python benchmarks/serving.py rate WORKSPACE PHOTOS [ROUNDS [PHOTOS_A_ROUND]]
       python benchmarks/serving.py memory [MENUS]
PHOTOS is a folder with JPEGs at any depth. `memory` uses the tests' toy encoder, of 768 dimensions.
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
from PIL import Image

from menuset.workspace import Workspace
from recognition.encoder import chosen_encoder

CLIENTS = 16
DISHES = 10
COMPARED = 6
RECOGNIZE = Path(sys.executable).with_name("recognize")
TOY = Path(__file__).parent.parent / "tests" / "recognition" / "toy_encoder.py"


@contextmanager
def served(workspace: Path, *options: str) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    command = [RECOGNIZE, "serve", "--port", "0", *options]
    with psutil.Popen(command, cwd=workspace, stdout=subprocess.PIPE, text=True) as server:
        try:
            with httpx.Client(base_url=server.stdout.readline().split()[2], timeout=300) as client:
                yield client, server
        finally:
            server.terminate()


def ask_all(client: httpx.Client, requests: list[dict[str, bytes]]) -> list[httpx.Response]:
    with ThreadPoolExecutor(CLIENTS) as pool:
        return list(pool.map(lambda files: client.post("/predict", files=files).raise_for_status(), requests))


def rate(workspace: Path, folder: Path, rounds: int = 3, count: int = 48) -> None:
    """The two take turns on the same photos, each of which is ranked against all of the release's dishes."""
    found = sorted(folder.resolve().rglob("*.jpg"))
    paths = found[:: max(1, len(found) // count)][:count]
    photos, encoder = [path.read_bytes() for path in paths], chosen_encoder(Workspace(workspace))
    encoder.embed_photos(photos[:2])
    alone = through = 0.0
    with served(workspace) as (client, _):
        ask_all(client, [{"photo": photo} for photo in photos[:2]])
        for _ in range(rounds):
            start = time.perf_counter()
            encoder.embed_photos(photos)
            middle = time.perf_counter()
            answers = ask_all(client, [{"photo": photo} for photo in photos])
            alone, through = alone + middle - start, through + time.perf_counter() - middle
    total = rounds * len(photos)
    print(f"encoder {total / alone:.2f}/s, {CLIENTS} clients {total / through:.2f}/s: {alone / through:.1%}")
    command = [RECOGNIZE, "predict", "--json", *paths[:COMPARED]]
    lines = subprocess.run(command, cwd=workspace, capture_output=True, check=True).stdout.splitlines()
    same = sum(
        json.loads(line) | {"photo": ""} == answer.json() | {"photo": ""}
        for line, answer in zip(lines, answers, strict=False)
    )
    print(f"{same} of {len(lines)} answers are the command line's")


def memory(menus: int = 2_000) -> None:
    """No two menus share a dish or a description."""
    Image.new("RGB", (64, 64), "red").save(photo := io.BytesIO(), "JPEG")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(TOY, Path(scratch, "toy.py"))
        os.environ["XDG_CACHE_HOME"] = scratch
        with served(Path(scratch), "--encoder", "toy:Toy") as (client, server):
            print(f"0 menus: {server.memory_info().rss / 1e6:.0f} MB")
            for start in range(0, menus, step := menus // 8):
                batch = map(invented_menu, range(start, start + step))
                ask_all(client, [{"photo": photo.getvalue(), "menu": menu} for menu in batch])
                print(f"{start + step:,} menus: {server.memory_info().rss / 1e6:.0f} MB", flush=True)


def invented_menu(number: int) -> bytes:
    dishes = [{"dish": f"Dish {number} {n}", "description": f"Sauce {number} {n}"} for n in range(DISHES)]
    return json.dumps(dishes).encode()


if __name__ == "__main__":
    if sys.argv[1] == "rate":
        rate(Path(sys.argv[2]), Path(sys.argv[3]), *map(int, sys.argv[4:]))
    else:
        memory(*map(int, sys.argv[2:]))
