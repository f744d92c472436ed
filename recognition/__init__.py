"""Release -> embeddings -> model -> answers."""
