"""What only programs written against an earlier release still use, old copies of lessons included.

No current lesson needs anything here, and you can learn memsim without reading it.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any


def _forwarding(module: str) -> Callable[[str], Any]:
    """A `__getattr__` for a module that has lost names to this folder.

    Those of `memsim.widgets.summary` are in `widgets_summary.py`, which is loaded on first use.
    """

    def find(name: str) -> Any:
        if name == "__all__" or not name.startswith("_"):
            old = import_module(f"{__name__}.{module.removeprefix('memsim.').replace('.', '_')}")
            if name == "__all__":  # for `from ... import *`
                return [one for one in vars(old) | vars(sys.modules[module]) if one[0] != "_"]
            if hasattr(old, name):
                return getattr(old, name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find
