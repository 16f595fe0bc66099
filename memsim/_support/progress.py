"""A progress bar that appears only when work turns out to be slow."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

DELAY = 2.0  # seconds of work before the bar shows


def progress(items: Iterable[Any] | None, label: str, **options: Any) -> "tqdm[Any]":
    """A tqdm bar, which leaves nothing behind when it ends."""
    # A notebook shows standard error in red, as if something had gone wrong.
    stream = sys.stdout if hasattr(sys.stdout, "set_parent") else sys.stderr
    return tqdm(items, desc=label, delay=DELAY, leave=False, file=stream, **options)
