"""Runs in, matplotlib figures out. No chart uses pyplot, so none is left open."""
