"""A real language model as the summariser, the extractor, the replier or the reader.

It can be any model behind an OpenAI-compatible API, such as Ollama's or llama.cpp's. A call that
fails is a MemsimError: the built-in summariser and extractor never step in.
"""

import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, Self

from tqdm import tqdm

from memsim.chat.blocks import valid_text
from memsim.chat.message import Message
from memsim.chat.tokens import PREFERRED, cached_tokenizer, cut
from memsim.client.address import Address
from memsim.client.deadline import Deadline
from memsim.client.endpoint import Completion, Endpoint, Unwelcome
from memsim.client.reply_cache import ReplyCache
from memsim.client.wire import merged, without_reasoning
from memsim.core.hybrid import Hybrid, as_memory
from memsim.core.memory import Memory
from memsim.core.request import Limits, Request
from memsim.memory.compact import Compact
from memsim.memory.facts import Facts
from memsim.memory.summary import Summary
from memsim.models import prompts
from memsim.support.errors import MemsimError, optional_number, whole_number
from memsim.support.notices import notebook_shell
from memsim.text.fact import Fact

REPORT_EVERY = 25  # calls
# A request was cut if the server read less than this share of it, by the unit that we can count.
# Tokenizers differ, but hardly any takes a third fewer tokens than o200k_base, or fewer than words.
LEAST_READ = {PREFERRED[0]: 0.7, "words": 0.9}
SHORT_REQUEST = 500  # in that unit; no server cuts one so short

# The most that a model may write, in its own tokens.
FACT_TOKENS = 200
ANSWER_TOKENS = 100
REPLY_TOKENS = 600
SUMMARY_TOKENS = 4000


class Model:
    """`Model("llama3.2", "http://localhost:11434/v1")`. Nothing is sent until it is used.

    `max_calls` caps `calls`, which counts retries but not cached replies.
    `timeout` is the seconds allowed for a whole reply, retries included.
    `max_tokens` replaces each job's own limit on output, for models that think before they write.
    """

    def __init__(
        self,
        name: str,
        base_url: str | None = None,
        *,
        max_calls: int = 500,
        timeout: float = 120,
        max_tokens: int | None = None,
    ) -> None:
        if not isinstance(name, str) or not name.strip():
            raise MemsimError(f"A model needs the name that its server knows, not {name!r}.")
        if not isinstance(timeout, int | float) or not 0 < timeout <= 86_400:
            raise MemsimError(f"timeout is in seconds, above 0 and within a day, not {timeout!r}.")
        self.name = valid_text(name.strip())
        self.max_calls = whole_number("max_calls", max_calls)
        self.max_tokens = optional_number("max_tokens", max_tokens, least=1)
        self.calls = 0
        self.skipped_lines = 0  # written by the extractor, and not usable as facts
        self._timeout = timeout
        self._endpoint = Endpoint(Address(base_url), self.name, self._count_call)
        self._cache = ReplyCache()
        self._said_cut = False

    def memory(self, memory: str | Memory) -> Memory:
        """A memory such as "window+summary+facts", with this model summarising and extracting."""
        memory = as_memory(memory)
        if isinstance(memory, Hybrid):
            parts, shares = zip(*memory.parts, strict=True)
            return Hybrid(*map(self.memory, parts), shares=shares)
        if type(memory) is Summary:
            return Summary(self.summarise)
        if type(memory) is Compact:
            return Compact(memory.trigger, memory.keep, memory.size, self.summarise)
        return Facts(self.extract) if type(memory) is Facts else memory

    def summarise(
        self, summary: str, messages: Sequence[Message], limit: int, count: Callable[[str], int]
    ) -> str:
        """The next summary. The model is asked to keep within `limit`; `Summary` enforces it."""
        new = prompts.transcript(messages)
        given = f"{summary}\n{new}".strip()
        if limit < 1 or not given:
            return ""
        # Models count words better than tokens.
        words = math.ceil(limit * len(given.split()) / max(count(given), 1))
        prompt = prompts.SUMMARISE.format(
            summary=summary or "(none)", messages=new or "(none)", words=words
        )
        return self._ask([_user(prompt)], min(2 * limit + 32, SUMMARY_TOKENS))

    def extract(self, message: str) -> list[Fact]:
        """The facts in one user message. Lines that are not facts are skipped, with a notice."""
        if not message.strip():
            return []
        reply = self._ask(prompts.extraction(message), FACT_TOKENS, is_list=True)
        facts, skipped = prompts.read_facts(reply, message)
        if skipped and not self.skipped_lines:
            _say(f"{self.name} wrote lines that are not facts from the message. They are skipped.")
        self.skipped_lines += skipped
        return facts

    def reply(self, request: Request) -> str:
        """The reply to `request.messages`, cut to the reserve if there is one."""
        messages = _sendable(request)
        limits = request.limits
        text = self._ask(messages, REPLY_TOKENS, limits)
        return cut(text, limits.reserve, limits.tokenizer.count) if limits.reserve else text

    def answer(self, request: Request) -> str:
        """A short answer to the request's question: `model.answer(run.ask(probe.question))`."""
        *history, question = _sendable(request)
        prompt = prompts.ANSWER.format(question=question["content"])
        return self._ask([*history, _user(prompt)], ANSWER_TOKENS)

    def _ask(
        self,
        messages: list[dict[str, Any]],
        tokens: int,
        limits: Limits | None = None,
        is_list: bool = False,
    ) -> str:
        tokens = self.max_tokens or tokens
        asked = {
            "url": self._endpoint.url,
            "model": self.name,
            "messages": messages,
            "max_tokens": tokens,
        }
        cached = self._cache.get(asked)
        text = without_reasoning(cached or "")
        if text or cached == "":  # one that was all reasoning is asked for again
            return text
        given = list(map(Message.from_dict, messages))
        text, cut_short, tokens_read = self._call(given, tokens, limits)
        if not text and (cut_short or not is_list):
            raise MemsimError(
                f"{self.name} gave an empty reply. If it thinks before it writes, it may need "
                f"a max_tokens above {tokens}; otherwise try another model."
            )
        if is_list and cut_short:
            text = text.rpartition("\n")[0] or "(cut short)"  # half a fact may be a wrong one
        self._cache.put(asked, text, lasting=self._was_all_read(given, tokens_read))
        return text

    def _call(self, messages: list[Message], tokens: int, limits: Limits | None) -> Completion:
        """Call the server, and call it again without anything that it rejects."""
        deadline = Deadline(self._timeout)
        while True:
            sent = merged(messages, two_roles="other roles" in self._endpoint.unwelcome)
            if limits and limits.budget and limits.tokenizer.request_size(sent) > limits.budget:
                raise MemsimError(
                    f"Merged for {self.name}, the request is over its budget. Give a reserve."
                )
            dicts = [message.to_dict() for message in sent]
            calls_before = self.calls
            try:
                return self._endpoint.complete(dicts, tokens, deadline, self._calls_left())
            except Unwelcome:
                continue
            finally:
                if self.calls // REPORT_EVERY > calls_before // REPORT_EVERY:
                    _say(f"call {self.calls} of at most {self.max_calls} to {self.name}")

    def _was_all_read(self, messages: list[Message], read: int) -> bool:
        """Ollama drops what its context cannot hold. The only sign is the usage that it reports."""
        if read < 1:
            return True
        tokenizer = next(filter(None, map(cached_tokenizer, LEAST_READ)))
        sent = sum(tokenizer.count(message.shown) for message in messages)
        if sent < SHORT_REQUEST or read >= sent * LEAST_READ[tokenizer.name]:
            return True
        if not self._said_cut:
            _say(
                f"the server read only {read:,} tokens of a request of {sent:,} {tokenizer.unit}, "
                f"so it seems to have cut it, and {self.name} missed the rest. Lower the budget, "
                "or lengthen the server's context (for Ollama, set OLLAMA_CONTEXT_LENGTH) and make "
                "a new Model. Such replies are not saved."
            )
        self._said_cut = True
        return False

    def _calls_left(self) -> int:
        left = whole_number("max_calls", self.max_calls) - self.calls
        if left < 1:
            raise MemsimError(
                f"{self.name} has reached its cap of {self.max_calls} calls. Raise max_calls "
                "(--max-calls) and run again: the replies so far are kept."
            )
        return left

    def _count_call(self) -> None:
        self.calls += 1

    def __deepcopy__(self, memo: object) -> Self:
        """A run copies its memory. The copy must share this model's cap and its count."""
        return self

    def __repr__(self) -> str:
        return (
            f"<Model {self.name} at {self._endpoint.url}: {self.calls} of {self.max_calls} calls>"
        )


def _user(prompt: str) -> dict[str, Any]:
    return {"role": "user", "content": valid_text(prompt)}


def _sendable(request: Request) -> list[dict[str, Any]]:
    if not isinstance(request, Request):
        raise MemsimError(f"A model takes a request, as from run.ask(...), not {request!r:.40}.")
    if request.overflow:
        raise MemsimError(
            f"The request for turn {request.turn} is over its budget, so is not sent."
        )
    return request.messages


def _say(notice: str) -> None:
    tqdm.write(f"memsim: {notice}", file=sys.stdout if notebook_shell() else sys.stderr)
