"""Errors, paths, downloads and progress bars, for every layer."""
