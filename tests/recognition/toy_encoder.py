"""A user's encoder that takes no time. A plain red, green or blue photo is like a text with that word."""

import threading
import zlib

import numpy as np

COLOURS = ("red", "green", "blue")
# A text with the word "slow" waits while this is clear.
go_on, is_waiting = threading.Event(), threading.Event()
go_on.set()


def noise(content):
    return np.random.default_rng(zlib.crc32(content)).normal(size=768) / 100


class Toy:
    def embed_images(self, images):
        pixels = [image.resize((1, 1)).tobytes() for image in images]
        return [noise(pixel) + np.pad(np.array([*pixel, 100]) / 255, (0, 764)) for pixel in pixels]

    def embed_texts(self, texts):
        if any("slow" in text.split() for text in texts):
            is_waiting.set()
            go_on.wait(60)
        if "explode" in texts:
            raise RuntimeError(f"cannot embed {texts}")
        # Every photo is a little like food.
        marks = [[*(word in text.split() for word in COLOURS), text == "a photo of food."] for text in texts]
        return [noise(t.encode()) + np.pad(mark, (0, 764)) for t, mark in zip(texts, marks, strict=True)]
