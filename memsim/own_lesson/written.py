"""The summaries and facts that a model wrote for a lesson, kept in a file beside its notebook."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from memsim.chat.message import Message
from memsim.client.model import Model
from memsim.memory.facts import Facts
from memsim.memory.summary import Summary
from memsim.support.errors import MemsimError
from memsim.text.fact import Fact

FORMAT = 1
SUFFIX = ".written.json"
NOT_STORED = (
    "The model's summaries and facts were stored for another chat or budget. To change either, "
    "write the lesson again with `memsim lesson`."
)


class Written:
    """A summariser and an extractor that look up what `model` wrote, or else ask it to write."""

    def __init__(self, stored: dict[str, Any], model: Model | None = None) -> None:
        self.stored = stored
        self.model = model

    @classmethod
    def by(cls, model: Model) -> "Written":
        about = {"format": FORMAT, "model": model.name, "date": date.today().isoformat()}
        return cls({**about, "summaries": {}, "facts": {}}, model)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Written":
        """What was stored. It calls no model."""
        try:
            stored = json.loads(Path(path).read_bytes())
        except FileNotFoundError:
            raise MemsimError(
                f"This lesson needs {Path(path).name}, which has the summaries and facts that a "
                "model wrote for it. Put that file in the same folder as the notebook."
            ) from None
        except ValueError:
            stored = None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise MemsimError(f"{Path(path).name} is damaged, or is from a later memsim.")
        return cls(stored)

    def as_file(self) -> bytes:
        return json.dumps(self.stored, ensure_ascii=False, indent=1).encode("utf-8")

    def memories(self) -> list[Any]:
        """The four memories, for a `Study`."""
        return ["window", Summary(self.summarise), Facts(self.extract), "search"]

    def summarise(
        self, summary: str, messages: Sequence[Message], limit: int, count: Callable[[str], int]
    ) -> str:
        summaries: dict[str, str] = self.stored["summaries"]
        key = _key(summary, [message.to_dict() for message in messages], limit)
        if key not in summaries:
            summaries[key] = self._writer().summarise(summary, messages, limit, count)
        return summaries[key]

    def extract(self, message: str) -> list[Fact]:
        facts = self.stored["facts"]
        if (key := _key(message)) not in facts:
            facts[key] = [[fact.key, fact.text] for fact in self._writer().extract(message)]
        return [Fact(topic, text) for topic, text in facts[key]]

    def _writer(self) -> Model:
        if self.model is None:
            raise MemsimError(NOT_STORED)
        return self.model


def _key(*given: object) -> str:
    return hashlib.sha256(json.dumps(given).encode()).hexdigest()[:16]
