"""The low-level description of a photo: the penultimate layer of InceptionResNetV2, trained on ImageNet."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import torch
from PIL import Image
from torch.nn.utils import fuse_conv_bn_eval

from curation.decoding import decode
from menuset.compute.cached_map import Computation, cached_map, worker_count
from menuset.errors import UserError
from recognition.data.dataset import Photos

NAME = "timm/inception_resnet_v2.tf_in1k"
REVISION = "836b07d7d599da247de92f148c7a07fda18afced"
IDENTITY = {"name": NAME, "revision": REVISION}
WIDTH = 1536
SIDE = 299


def inception_features(photos: Photos, device: str) -> np.ndarray:
    ids = photos.rows["photo_id"]
    # A prediction brings one photo at a time, and should leave nothing of it in the cache.
    if len(ids) == 1 or not photos.cache:
        if not (contents := [content for shard in photos.shards(list(ids)) for content in shard.read()]):
            raise UserError("this bolanos model needs the photo itself, not only its embedding")
        return _run(_network(device), device, contents)
    table = cached_map(photos.cache, _work(device), ids, photos.shards)
    features = table["features"].combine_chunks().flatten().to_numpy().reshape(-1, WIDTH)
    return features[pd.Index(table["photo_id"].to_pandas()).get_indexer(ids)]


@cache
def _network(device: str) -> torch.nn.Module:
    import timm

    try:
        network = timm.create_model(f"hf-hub:{NAME}@{REVISION}", pretrained=True, num_classes=0)
    # The client passes on its HTTP library's errors, which share no base class with its own.
    except Exception as error:
        raise UserError(f"could not download {NAME} from the Hugging Face Hub: {error}") from error
    for block in list(network.eval().modules()):
        if isinstance(block, timm.layers.ConvNormAct):
            block.conv, block.bn = fuse_conv_bn_eval(block.conv, block.bn), block.bn.act
    return network.to(device, memory_format=torch.channels_last)


def _pixels(content: bytes) -> np.ndarray:
    square = decode(content, at_least=2 * SIDE).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
    return np.asarray(square, np.float32) / 127.5 - 1


def _run(network: torch.nn.Module, device: str, contents: list[bytes]) -> np.ndarray:
    batch = torch.from_numpy(np.stack([_pixels(content) for content in contents]))
    with torch.inference_mode():
        return network(batch.to(device).permute(0, 3, 1, 2)).cpu().numpy()


def _compute(device: str, contents: list[bytes]) -> list[dict[str, Any]]:
    size = 4 if device == "cpu" else 16
    batches = [contents[start : start + size] for start in range(0, len(contents), size)]
    # A batch on each core is faster than every core on one batch, above all on a busy machine.
    with ThreadPoolExecutor(worker_count(), initializer=torch.set_num_threads, initargs=(1,)) as pool:
        results = pool.map(partial(_run, _network(device), device), batches)
        return [{"features": row} for rows in results for row in rows]


def _work(device: str) -> Computation:
    """Every device shares one cache."""
    schema = pa.schema({"features": pa.list_(pa.float32(), WIDTH)})
    return Computation(
        "inception", f"{REVISION[:12]}-1", schema, partial(_compute, device), single_process=True
    )
