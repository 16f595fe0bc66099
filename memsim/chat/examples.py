"""The bundled conversations. They are fictional and model-written, with model-labelled probes."""

import json
from functools import cache

from memsim._support.errors import MemsimError
from memsim._support.paths import bundled
from memsim.chat.conversation import Conversation, Probe

_FILES = {path.stem: path for path in (bundled("data") / "conversations").glob("*.json")}

# The lessons start with riya, so menus do too.
EXAMPLES: tuple[str, ...] = tuple(sorted(_FILES, key=lambda name: (name != "riya", name)))


def example(name: str) -> Conversation:
    """The example conversation called `name`, in any letter case, with its probes."""
    for known in EXAMPLES:
        if isinstance(name, str) and name.strip().casefold() == known.casefold():
            return _read(known)
    raise MemsimError(f"There is no example called {name!r:.60}: choose {', '.join(EXAMPLES)}.")


@cache
def _read(name: str) -> Conversation:
    try:
        raw = json.loads(_FILES[name].read_text(encoding="utf-8"))
        probes = [Probe(**probe) for probe in raw["probes"]]
        return Conversation.from_messages(raw["messages"], raw["title"], probes)
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise MemsimError(f"The example in {_FILES[name]} cannot be read ({cause}).") from None
