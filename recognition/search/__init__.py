"""Finding a release's photos by words, or by another photo."""
