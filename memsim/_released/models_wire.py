"""What only replies that an earlier release cached still need."""

import json

from memsim.chat.blocks import kind_of


def _is_reasoning_block(line: str) -> bool:
    """A reply cached by version 0.1 holds each such block as a line of JSON."""
    try:
        block = json.loads(line) if line.startswith("{") else {}
    except (ValueError, RecursionError):
        return False
    return "type" in block and kind_of(block) == "reasoning"
