"""A small workspace with the toy encoder, and a server on loopback."""

import io
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx
import pandas as pd
from PIL import Image

from menuset.web.serving import LOOPBACK, listen, server_for, url_of
from recognition import Recognizer
from recognition.data.embeddings import embed_release
from recognition.encoder import chosen_encoder
from recognition.models.training import TrainParams, train_model
from recognition.serving.app import make_app
from recognition.serving.service import Service
from tests.helpers import HERE, set_params
from tests.recognition.releases import write_release

MENUS = {
    "Olive": ["Red soup", "Green salad", "Борщ"],
    "Olive Two": ["Red soup", "Green salad", "Борщ"],
    "Harbour": ["Blue cheese", "Red soup", "<b>寿司</b>", "حمص"],
}


def plain(colour, size=(32, 32), kind="PNG"):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), kind)
    return file.getvalue()


def write_workspace():
    """In the current folder: a chain, a web photo, positions, embeddings and a model."""
    shutil.copy(Path(__file__).with_name("toy_encoder.py"), "toy.py")
    set_params(embed={"encoder": "toy:Toy"})
    photos = [
        ("train", "Olive", "Red soup", plain("#e01010")),
        ("train", "Olive", "Green salad", plain("#10e010")),
        ("test", "Harbour", "Blue cheese", plain("#1010e0")),
        ("train", None, "Red soup", plain("#c02020")),
    ]
    release = write_release(MENUS, photos, chain=("Olive", "Olive Two"))
    places = pd.read_parquet(path := HERE.release / "restaurants.parquet")
    latitudes = places["name"].map({"Olive": 50.0, "Harbour": 50.0005, "Olive Two": 51.0})
    places.assign(latitude=latitudes, longitude=8.0, website="file:///home/me/menus").to_parquet(path)
    embed_release(HERE, release, chosen_encoder(HERE))
    train_model(Recognizer().dataset, HERE.params("train", TrainParams), HERE.model)


@contextmanager
def serving(parts, token=None):
    """A client, with the `service` behind it."""
    service = Service(parts)
    with listen(LOOPBACK, 0) as listener:
        server = server_for(make_app(service, token))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            with httpx.Client(base_url=url_of(listener), timeout=120, trust_env=False) as client:
                client.service = service
                yield client
        finally:
            server.should_exit = True
            thread.join()


def ask(client, photo=None, menu_file=None, headers=None, **fields):
    files = {"photo": ("lunch.png", plain("red") if photo is None else photo)}
    return client.post(
        "/predict", files=files | ({"menu": menu_file} if menu_file else {}), data=fields, headers=headers
    )
