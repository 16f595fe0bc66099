"""A progress bar that appears only when work turns out to be slow."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

DELAY = 2.0  # seconds of work before the bar shows


def progress(items: Iterable[Any] | None, label: str, **options: Any) -> "tqdm[Any]":
    """A tqdm bar, which leaves nothing behind when it ends, and stays out of logs and pipes."""
    if hasattr(sys.stdout, "set_parent"):  # a notebook, which would show standard error in red
        options["file"] = sys.stdout
    elif not (sys.stderr and sys.stderr.isatty()):
        options["disable"] = True
    return tqdm(items, desc=label, delay=DELAY, leave=False, **options)
