"""The curation report. `page`, `charts`, `thumbnails` and the base template serve other reports too."""
