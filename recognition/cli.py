"""The `recognize` command."""

from crawler import paths
from crawler.console import make_app, run_app

app = make_app("Learn to name dishes from a release, and name the dish in a photo.")


@app.callback()
def commands() -> None:
    pass


@app.command()
def embed() -> None:
    """Embed the release's photos and dish names with SigLIP 2, on a GPU if there is one.

    Example: recognize embed
    """
    from curation.release_reader import Release
    from recognition.embeddings import embed_release
    from recognition.encoder import load_encoder, require_model_extra

    require_model_extra()
    embed_release(Release(paths.RELEASE), load_encoder(), paths.EMBEDDINGS)


def main() -> None:
    run_app(app)
