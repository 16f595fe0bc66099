"""A memory's label in a table: its name, and the options that tell it from others of that name."""

from memsim.core.memory import Memory
from memsim.core.options import options_of
from memsim.memory.hybrid import parts_of, unequal_shares
from memsim.memory.own.adapters import as_given


def label_of(memory: Memory) -> str:
    """Such as "window (drop=0.5)", "clear (in_steps)" or "window+facts (shares=3:1)"."""
    options = [one for part, _ in parts_of(memory) for one in options_of(as_given(part))]
    shown = [name if value == "True" else f"{name}={value}" for name, value in options]
    if shares := unequal_shares(memory):
        shown.append(f"shares={':'.join(shares)}")
    return f"{memory.name} ({', '.join(shown)})" if shown else memory.name
