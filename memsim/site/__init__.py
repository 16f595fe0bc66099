"""The static site: lessons that are run here, so that a reader needs nothing but a browser."""
