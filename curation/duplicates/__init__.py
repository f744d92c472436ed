"""Finding copies of a picture, and deciding what to do about them."""
