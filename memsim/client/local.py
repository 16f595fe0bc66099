"""An open chat model that runs in this process, through `transformers`. It needs no server."""

import os
import time
import warnings
from collections.abc import Generator, Iterator
from importlib import import_module
from importlib.util import find_spec
from threading import Lock
from typing import Any, Self

from memsim.chat.message import Message
from memsim.client.local_files import ModelFiles
from memsim.client.replying import CUT_SHORT, ArrivingReply, sendable, within_reserve
from memsim.client.wire import merged
from memsim.core.memory import Memory
from memsim.core.request import Request
from memsim.memory.hybrid import as_memory
from memsim.support.errors import MemsimError, as_list, whole_number

DEFAULT_LOCAL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
READ_AT_ONCE = 256  # tokens of the request; the deadline is checked after each such piece
# A model with fewer bytes of weights runs in 32 bits, which is quicker but doubles its memory.
SMALL_MODEL = 1_500_000_000


class LocalModel:
    """`LocalModel()`, or with a name on Hugging Face or a folder. It loads at its first reply.

    It runs on the CPU, and always picks the likeliest token. A reply is cut at `max_tokens`, and
    fails after `timeout` seconds, not counting the time to download and load the model.
    """

    writes = False  # a small model invents facts, so the rules keep that work

    def __init__(
        self, name: str = DEFAULT_LOCAL_MODEL, *, max_tokens: int = 80, timeout: float = 120
    ) -> None:
        self.files = ModelFiles(name)
        self.name = self.files.folder.name if self.files.is_own_folder else name
        self.max_tokens = whole_number("max_tokens", max_tokens, least=1)
        self.timeout = timeout
        self._loading = Lock()
        self._tokenizer: Any = None
        self._network: Any = None

    def stream(self, request: Request) -> Generator[str, None, None]:
        """A short reply, in pieces as they are written. One that reaches its limit ends in "…"."""
        messages = list(map(Message.from_dict, sendable(request)))
        reply = ArrivingReply()
        tokens: list[int] = []
        written = ""
        try:
            self._load()
            for token in self._generate(self._prompt(messages)):
                tokens.append(token)
                written = self._tokenizer.decode(tokens, skip_special_tokens=True)
                if piece := reply.more(written):
                    yield piece
        except MemsimError:
            raise
        except Exception as error:  # PyTorch and transformers raise errors of every kind
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
            raise MemsimError(f"{self.name} could not be run ({cause}).") from None
        if piece := reply.rest(written):
            yield piece
        if not reply.shown:
            raise MemsimError(f"{self.name} gave an empty reply. Try another model.")
        if len(tokens) == self.max_tokens:
            yield CUT_SHORT

    def reply(self, request: Request) -> str:
        """The whole reply, less any sentences that overrun the reserve."""
        return within_reserve("".join(self.stream(request)), request.limits, self.name)

    def memory(self, memory: str | Memory) -> Memory:
        """The memory as it is, since a local model only replies."""
        return as_memory(memory)

    def _load(self) -> None:
        with self._loading:
            if self._network is not None:
                return
            require_packages()
            if not self.files.are_here():
                self.files.download()
            # By default PyTorch's threads spin as they wait, and crawl if anything else is busy.
            os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
            transformers = _quiet_transformers()
            folder = self.files.folder
            safely = {"local_files_only": True, "trust_remote_code": False}
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
            if not self._tokenizer.chat_template:
                raise MemsimError(f"{self.name} is not a chat model: it has no chat template.")
            size = sum(file.stat().st_size for file in folder.glob("*.safetensors"))
            self._network = transformers.AutoModelForCausalLM.from_pretrained(
                folder,
                dtype="float32" if size < SMALL_MODEL else "auto",
                use_safetensors=True,
                **safely,
            )

    def _prompt(self, messages: list[Message]) -> list[int]:
        """The request as tokens, laid out by the model's own chat template."""
        from jinja2 import TemplateError

        def laid_out(chat: list[Message]) -> list[int]:
            dicts = [message.to_dict() for message in chat]
            tokens: list[int] = self._tokenizer.apply_chat_template(
                dicts, add_generation_prompt=True, enable_thinking=False, return_dict=False
            )
            return tokens

        # Given several messages merged into one, a small model answers the wrong one. So they are
        # kept apart, unless the template insists on strict turns, or even refuses a system message.
        system = merged([message for message in messages if message.role == "system"])
        try:
            prompt = laid_out(system + [one for one in messages if one.role != "system"])
        except TemplateError:
            try:
                prompt = laid_out(merged(messages))
            except TemplateError:
                prompt = laid_out(merged(messages, two_roles=True))
        context = getattr(self._network.config, "max_position_embeddings", None)
        if context and len(prompt) + self.max_tokens > context:
            raise MemsimError(
                f"This request and its reply take {len(prompt) + self.max_tokens:,} tokens, and "
                f"the context window of {self.name} holds {context:,}. Lower the budget."
            )
        return prompt

    def _generate(self, prompt: list[int]) -> Iterator[int]:
        """The reply's tokens. Nothing runs between two of them, so a reader can stop at any one."""
        torch = import_module("torch")
        endings = {self._tokenizer.eos_token_id}
        endings.update(as_list(self._network.generation_config.eos_token_id))
        deadline = time.monotonic() + self.timeout
        unread = prompt
        read = None  # the model's key-value cache, so that it reads each token only once
        for _ in range(self.max_tokens):
            for start in range(0, len(unread), READ_AT_ONCE):
                if time.monotonic() > deadline:
                    raise MemsimError(
                        f"{self.name} timed out after {self.timeout:g} s, with no complete reply. "
                        "Lower the budget, or try a smaller model."
                    )
                with torch.inference_mode():
                    piece = torch.tensor([unread[start : start + READ_AT_ONCE]])
                    output = self._network(piece, cache=read, use_cache=True)
                read = output.past_key_values
            token = int(output.logits[0, -1].argmax())
            if token in endings:
                return
            yield token
            unread = [token]

    def __deepcopy__(self, memo: object) -> Self:
        """A copy of a chat must not copy the weights."""
        return self

    def __repr__(self) -> str:
        return f"<LocalModel {self.name}>"


def require_packages() -> None:
    """Refuse to go on without the extra `local`. This imports none of it."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise MemsimError(
            "A local model needs PyTorch and transformers. `python start.py app --local` installs "
            "them, and docs/setup.md says how to do so with pip."
        )


def _quiet_transformers() -> Any:
    """The library, with no warnings or progress bars, which would land in the middle of a chat."""
    # catch_warnings would be tidier, but it is not safe on a worker thread.
    warnings.filterwarnings("ignore", module=r"(torch|transformers|huggingface_hub)\b")
    transformers = import_module("transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers
