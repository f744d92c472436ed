"""SigLIP 2 in plain transformers. Arguments: the model, its revision, and a file that lists the photos."""

import sys
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel

name, revision, listing = sys.argv[1:]
device = "cuda" if torch.cuda.is_available() else "cpu"
model = AutoModel.from_pretrained(name, revision=revision).to(device)
processor = AutoImageProcessor.from_pretrained(name, revision=revision)
paths, vectors = Path(listing).read_text().splitlines(), []
start = time.perf_counter()
with torch.inference_mode():
    for first in range(0, len(paths), 16):
        images = [Image.open(path).convert("RGB") for path in paths[first : first + 16]]
        inputs = processor(images=images, return_tensors="pt").to(device)
        vectors.append(model.vision_model(**inputs).pooler_output.cpu().numpy())
np.savez("plain.npz", vectors=np.concatenate(vectors), seconds=time.perf_counter() - start)
