"""A progress bar that appears only when work turns out to be slow."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

DELAY = 2.0  # seconds of work before the bar shows


def progress(items: Iterable[Any] | None, label: str, **options: Any) -> "tqdm[Any]":
    """A tqdm bar on standard error, which leaves nothing behind when it ends."""
    return tqdm(items, desc=label, delay=DELAY, leave=False, file=sys.stderr, **options)
