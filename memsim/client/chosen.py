"""The model that the chats use. `use_model` chooses it, or else the command that started us."""

import os
from collections.abc import Generator
from functools import cache
from typing import Protocol

from memsim.client.local import DEFAULT_LOCAL_MODEL, LocalModel
from memsim.client.server_model import ServerModel
from memsim.core.memory import Memory
from memsim.core.request import Request
from memsim.support.errors import MemsimError
from memsim.support.notices import notify

# A command passes its choice to the notebooks' kernels in these environment variables.
MODEL_VARIABLE = "MEMSIM_MODEL"
BASE_URL_VARIABLE = "MEMSIM_BASE_URL"
LOCAL_VARIABLE = "MEMSIM_LOCAL_MODEL"


class ChatModel(Protocol):
    """What a chat needs from a model. Every failure is a MemsimError of one line."""

    name: str
    writes: bool  # whether it can write summaries and facts too, with `summarise` and `extract`

    def stream(self, request: Request) -> Generator[str, None, None]:
        """A short reply, in pieces as they arrive. Closing the generator stops the model."""

    def reply(self, request: Request) -> str:
        """The same reply, whole."""

    def memory(self, memory: str | Memory) -> Memory:
        """The memory, with this model writing its summary and its facts if it `writes`."""


_choices: list[ChatModel | None] = []  # holds the latest choice, once `use_model` has made one


def use_model(
    name: str | None = None, base_url: str | None = None, *, local: bool = False
) -> ChatModel | None:
    """Choose the model for the chats that are opened from now on, and return it.

    `use_model("llama3.2", "http://localhost:11434/v1")` picks a server, `use_model(local=True)`
    runs a small model in this process, and `use_model()` picks none.
    """
    model = make_model(name, base_url, local=local)
    if isinstance(model, LocalModel) and not model.files.are_here():
        notify(f"{model.name} is not in the cache yet, so its first reply waits for the download.")
    _choices[:] = [model]
    return model


def chosen_model() -> ChatModel | None:
    """The chosen model, if any. Nothing is loaded or downloaded until it is asked to reply."""
    if _choices:
        return _choices[0]
    variables = (MODEL_VARIABLE, BASE_URL_VARIABLE, LOCAL_VARIABLE)
    return _commands_choice(*(os.environ.get(name) or None for name in variables))


def make_model(name: str | None, base_url: str | None, *, local: bool) -> ChatModel | None:
    """The model that these arguments of `use_model` describe."""
    if not isinstance(local, bool):
        raise MemsimError("local is True or False. To name a model: use_model(NAME, local=True).")
    if local and base_url is not None:
        raise MemsimError("A local model needs no server, so give it no base URL.")
    if local:
        return LocalModel(DEFAULT_LOCAL_MODEL if name is None else name)
    if name is None and base_url is not None:
        raise MemsimError("Say which of that server's models to use, with its name (--model).")
    return None if name is None else ServerModel(name, base_url)


@cache
def _commands_choice(name: str | None, base_url: str | None, local: str | None) -> ChatModel | None:
    if name and local:
        raise MemsimError(f"Set {MODEL_VARIABLE} or {LOCAL_VARIABLE}, but not both.")
    return make_model(local or name, base_url, local=bool(local))
