"""The published SigLIP 2 checkpoints that `embed.encoder` chooses from."""

from dataclasses import dataclass
from pathlib import Path

from menuset.console import say
from menuset.errors import UserError

TOKENS = 64
PATCH = 16
HEAD_WIDTH = 64


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str
    dimensions: int
    layers: int
    side: int

    @property
    def identity(self) -> dict[str, str]:
        return {"name": self.name, "revision": self.revision}

    def version(self, precision: str) -> str:
        return f"siglip2-{self.revision[:12]}-{precision}"

    def file(self, filename: str) -> Path:
        """A file of the pinned revision. One that is already downloaded needs no network."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        if isinstance(cached := try_to_load_from_cache(self.name, filename, revision=self.revision), str):
            return Path(cached)
        say(f"Downloading {filename} of {self.name}, once for this machine.")
        try:
            return Path(hf_hub_download(self.name, filename, revision=self.revision))
        # The client passes on its HTTP library's errors, which share no base class with its own.
        except Exception as error:
            raise UserError(f"could not download {self.name} from the Hugging Face Hub: {error}") from error


BASE = Checkpoint("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2", 768, 12, 224)
LARGE = Checkpoint(
    "google/siglip2-large-patch16-256", "787800c8990e6f058423089178e718139608408c", 1024, 24, 256
)
CHECKPOINTS = {"base": BASE, "large": LARGE}
