"""The bundled conversations. They are fictional and model-written, with model-labelled probes."""

import json
from functools import cache
from pathlib import Path

from memsim.chat.conversation import Conversation
from memsim.chat.probe import Probe
from memsim.support.errors import MemsimError
from memsim.support.paths import bundled


def _files(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((bundled("data") / folder).glob("*.json"))}


_CHATS = _files("conversations")
_FILES = _CHATS | _files("agents")

# The ordinary chats. The lessons start with riya, so menus do too.
EXAMPLES: tuple[str, ...] = tuple(sorted(_CHATS, key=lambda name: name != "riya"))
# Every name that `example` takes: the ordinary chats, then an agent's run.
ALL_EXAMPLES: tuple[str, ...] = (*EXAMPLES, *(name for name in _FILES if name not in EXAMPLES))


def example(name: str) -> Conversation:
    """The example conversation called `name`, in any letter case, with its probes."""
    if isinstance(name, str) and (path := _FILES.get(name.strip().casefold())):
        return _read(path)
    raise MemsimError(f"There is no example called {name!r:.60}: choose {', '.join(ALL_EXAMPLES)}.")


def contest_chats() -> tuple[Conversation, ...]:
    """The chats that the contest scores on. No lesson shows them, so no entry is fitted to them."""
    return tuple(map(_read, _files("contest").values()))


@cache
def _read(path: Path) -> Conversation:
    try:
        raw = json.loads(path.read_text(encoding="utf-8"))
        probes = [Probe(**probe) for probe in raw["probes"]]
        return Conversation.from_messages(raw["messages"], raw["title"], probes)
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise MemsimError(f"The example in {path} cannot be read ({cause}).") from None
