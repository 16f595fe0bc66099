"""A real language model as the summariser, the extractor, the replier or the reader.

It can be any model behind an OpenAI-compatible API, such as Ollama's or llama.cpp's. A call that
fails is a MemsimError: the built-in summariser and extractor never step in.
"""

import math
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any, Self

from tqdm import tqdm

from memsim.chat.blocks import valid_text
from memsim.chat.message import Message
from memsim.client.address import Address
from memsim.client.deadline import Deadline
from memsim.client.endpoint import Completion, Endpoint, Unwelcome
from memsim.client.reading import ReadingCheck, Usage
from memsim.client.reply_cache import MemoryCache, ReplyCache
from memsim.client.replying import CUT_SHORT, ArrivingReply, sendable, within_reserve
from memsim.client.wire import merged, without_reasoning
from memsim.core.memory import Memory
from memsim.core.request import Limits, Request
from memsim.memory.agents.compact import Compact
from memsim.memory.facts import Facts
from memsim.memory.hybrid import Hybrid, as_memory
from memsim.memory.summary import Summary
from memsim.models import prompts
from memsim.support.errors import MemsimError, optional_number, whole_number
from memsim.support.notices import notebook_shell
from memsim.text.fact import Fact
from memsim.text.shortening import whole_sentences

REPORT_EVERY = 25  # calls

# The most that a model may write, in its own tokens.
FACT_TOKENS = 200
ANSWER_TOKENS = 100
REPLY_TOKENS = 600
CHAT_TOKENS = 150  # for a streamed reply, which is cut there
SUMMARY_TOKENS = 4000
MORE_TOKENS = 4000  # added for a second try, if the model was cut off at one of those limits
MEASURING_TOKENS = 16  # for a call that is made only to see its usage

UNUSABLE = ("", "(cut short)")  # a stored cache may hold these in place of a reply that failed


class Model:
    """`Model("llama3.2", "http://localhost:11434/v1")`. Nothing is sent until it is used.

    `max_calls` caps `calls`, which counts retries but not cached replies.
    `timeout` is the seconds allowed for a whole reply, retries included.
    `max_tokens` replaces each job's own limit on output, for models that think before they write.
    """

    writes = True  # summaries and facts, as well as replies
    _cache_type: type[ReplyCache | MemoryCache] = ReplyCache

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
        self._cache = self._cache_type()
        self._hides_opening_tag = False  # of its reasoning, which then looks like a reply
        self._reading = ReadingCheck(self.name)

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

        def check(written: str) -> None:
            if not whole_sentences(written, limit, count):
                raise MemsimError(
                    f"Not even the first sentence of {self.name}'s summary fits in its room of "
                    f"{limit:,}. Raise the budget, or try another model."
                )

        return self._ask([_user(prompt)], min(2 * limit + 32, SUMMARY_TOKENS), check=check)

    def extract(self, message: str) -> list[Fact]:
        """The facts in one user message. Lines that are not facts are skipped, with a notice."""
        if not message.strip():
            return []
        reply = self._ask(prompts.extraction(message), FACT_TOKENS, if_blank=prompts.NO_FACTS)
        facts, skipped = prompts.read_facts(reply, message)
        if skipped and not self.skipped_lines:
            self._say(
                f"{self.name} wrote lines that are not facts from the message. They are skipped."
            )
        self.skipped_lines += skipped
        return facts

    def reply(self, request: Request) -> str:
        """The reply to `request.messages`, less any sentences that overrun the reserve."""
        messages = sendable(request)
        fitted = partial(within_reserve, limits=request.limits, model=self.name)
        return fitted(self._ask(messages, REPLY_TOKENS, request.limits, check=fitted))

    def stream(self, request: Request) -> Generator[str, None, None]:
        """A short reply, in pieces as they arrive. It is never cached.

        One that reaches its limit ends in "…". Closing the generator hangs up on the server.
        """
        given = list(map(Message.from_dict, sendable(request)))
        deadline = Deadline(self._timeout)
        for allowed in self._allowances(CHAT_TOKENS):
            reply = ArrivingReply(self._endpoint.address.without_key)
            with closing(self._call_streaming(given, allowed, request.limits, deadline)) as call:
                for arrived in call:
                    if isinstance(arrived, Completion):
                        completion = arrived
                    elif not self._hides_opening_tag and (piece := reply.more(arrived)):
                        yield piece
            if piece := reply.rest(completion.text or ""):
                yield piece
            self._hides_opening_tag |= reply.showed_reasoning
            if completion.text:
                self._reading.require_whole(self._as_sent(given), completion.usage, self._measure)
                if completion.cut_short:
                    yield CUT_SHORT
                return
            if not completion.cut_short:  # otherwise it was still thinking, so give it longer
                break
        raise self._empty_reply(allowed)

    def answer(self, request: Request) -> str:
        """A short answer to the request's question: `model.answer(run.ask(probe.question))`."""
        *history, question = sendable(request)
        prompt = prompts.ANSWER.format(question=question["content"])
        return self._ask([*history, _user(prompt)], ANSWER_TOKENS)

    def _ask(
        self,
        messages: list[dict[str, Any]],
        tokens: int,
        limits: Limits | None = None,
        if_blank: str = "",
        check: Callable[[str], object] = str,
    ) -> str:
        """A complete reply to the complete request, from the cache or the server.

        `check` may refuse the reply, which is then not saved.
        """
        allowances = self._allowances(tokens)
        for allowed in allowances:
            stored = without_reasoning(self._cache.get(self._key(messages, allowed)) or "")
            if stored not in UNUSABLE:
                check(stored)
                return stored
        given = list(map(Message.from_dict, messages))
        for allowed in allowances:
            completion = self._call(given, allowed, limits)
            self._reading.require_whole(self._as_sent(given), completion.usage, self._measure)
            if completion.cut_short:
                continue
            text = if_blank if completion.text == "" else completion.text
            if not text:
                raise self._empty_reply(allowed)
            check(text)
            self._cache.put(self._key(messages, allowed), text)
            return text
        raise MemsimError(
            f"{self.name} was cut off before it finished, so its reply is not used. Give a "
            f"max_tokens above {allowances[-1]}, lengthen the server's context, or try another "
            "model."
        )

    def _allowances(self, tokens: int) -> list[int]:
        """The most that the model may write on each try at a job."""
        return [self.max_tokens] if self.max_tokens else [tokens, tokens + MORE_TOKENS]

    def _empty_reply(self, allowed: int) -> MemsimError:
        return MemsimError(
            f"{self.name} gave an empty reply. If it thinks before it writes, it may need "
            f"a max_tokens above {allowed}; otherwise try another model."
        )

    def _key(self, messages: list[dict[str, Any]], tokens: int) -> dict[str, Any]:
        url = self._endpoint.url
        return {"url": url, "model": self.name, "messages": messages, "max_tokens": tokens}

    def _as_sent(self, messages: list[Message]) -> list[Message]:
        return merged(messages, two_roles="other roles" in self._endpoint.unwelcome)

    def _measure(self, messages: list[Message]) -> Usage:
        return self._call(messages, MEASURING_TOKENS, None).usage

    def _call(self, messages: list[Message], tokens: int, limits: Limits | None) -> Completion:
        """Call the server, and call it again without anything that it rejects."""
        deadline = Deadline(self._timeout)
        while True:
            dicts = self._within_budget(messages, limits)
            calls_before = self.calls
            try:
                return self._endpoint.complete(dicts, tokens, deadline, self._calls_left())
            except Unwelcome:
                continue
            finally:
                if self.calls // REPORT_EVERY > calls_before // REPORT_EVERY:
                    self._say(f"call {self.calls} of at most {self.max_calls} to {self.name}")

    def _call_streaming(
        self, messages: list[Message], tokens: int, limits: Limits, deadline: Deadline
    ) -> Generator[str | Completion, None, None]:
        """As `_call`, but the text so far is yielded as it grows, and then the completion."""
        while True:
            dicts = self._within_budget(messages, limits)
            with suppress(Unwelcome):
                yield from self._endpoint.stream(dicts, tokens, deadline, self._calls_left())
                return

    def _within_budget(
        self, messages: list[Message], limits: Limits | None
    ) -> list[dict[str, Any]]:
        """The messages as they are sent, unless merging them has broken the budget."""
        sent = self._as_sent(messages)
        if limits and limits.budget and limits.tokenizer.request_size(sent) > limits.budget:
            raise MemsimError(
                f"Merged for {self.name}, the request is over its budget. Give a reserve."
            )
        return [message.to_dict() for message in sent]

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

    def _say(self, notice: str) -> None:
        tqdm.write(f"memsim: {notice}", file=sys.stdout if notebook_shell() else sys.stderr)

    def __deepcopy__(self, memo: object) -> Self:
        """A run copies its memory. The copy must share this model's cap and its count."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle has its settings and its count, but no connection, cached reply or key."""
        kept = {"max_calls": self.max_calls, "max_tokens": self.max_tokens, "calls": self.calls}
        return partial(type(self), timeout=self._timeout), (self.name, self._endpoint.url), kept

    def __repr__(self) -> str:
        return (
            f"<Model {self.name} at {self._endpoint.url}: {self.calls} of {self.max_calls} calls>"
        )


def _user(prompt: str) -> dict[str, Any]:
    return {"role": "user", "content": valid_text(prompt)}
