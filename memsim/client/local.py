"""An open chat model that runs in this process, through `transformers`. It needs no server."""

from collections.abc import Generator

from memsim.client.replying import within_reserve
from memsim.core.memory import Memory
from memsim.core.request import Request
from memsim.memory.hybrid import as_memory
from memsim.support.errors import MemsimError

DEFAULT_LOCAL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


class LocalModel:
    writes = False

    def __init__(self, name: str = DEFAULT_LOCAL_MODEL) -> None:
        self.name = name

    def stream(self, request: Request) -> Generator[str, None, None]:
        raise MemsimError("A local model cannot run yet.")

    def reply(self, request: Request) -> str:
        return within_reserve("".join(self.stream(request)), request.limits, self.name)

    def memory(self, memory: str | Memory) -> Memory:
        return as_memory(memory)
