"""One OpenAI-compatible server: how it is called, and how its failures read.

The `openai` client retries, waits as the server asks, and parses errors. We make sure that requests
go only to the address that the user named: redirects are not followed, and a server on this
computer is never reached through a proxy.
"""

import json
import ssl
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import regex

from memsim.client.address import Address
from memsim.client.deadline import Deadline
from memsim.client.events import StreamedBody, event_data
from memsim.client.reading import Usage, count_in, usage_in
from memsim.client.wire import block_text, without_reasoning
from memsim.support.errors import MemsimError

ATTEMPTS = 3
# The client makes other headers from OPENAI_ variables, which are not meant for every server.
PLAIN_HEADERS = {
    "accept",
    "accept-encoding",
    "content-length",
    "content-type",
    "host",
    "user-agent",
    "x-stainless-raw-response",  # the client's own note to itself
}
# What some servers do not take, and how their errors name it.
UNWELCOME = {
    "max_tokens": r"^max_tokens |max_completion_tokens",
    "temperature": r"\btemperature\b",
    "stream_options": r"stream_options|include_usage",
    "other roles": r"must alternate|system role|developer instruction",
}
# How servers name the ways in which a reply can end before it is complete.
REFUSED = regex.compile(r"content_filter|refusal|safety|recitation|prohibited|blocklist")
OUT_OF_TOKENS = regex.compile(r"length|max_.*tokens|context_window|incomplete")
BROKE_OFF = regex.compile(r"error|abort|cancel|time_?out|insufficient")
NEEDS_OPENAI = (
    "A real model needs the openai package. Install it with: python -m pip install openai "
    "(in a notebook: %pip install openai)"
)
TRY_LATER = "Try later: the replies so far are kept."


class Completion(NamedTuple):
    text: str | None  # None if the server sent no content, or nothing but reasoning or tool calls
    cut_short: bool
    usage: Usage


class Unwelcome(MemsimError):
    """The server rejected something that the next call does without."""


class Endpoint:
    """A model on a server. `on_request` is called for each request that is sent, retries too."""

    def __init__(self, address: Address, model: str, on_request: Callable[[], None]) -> None:
        self.address = address
        self.url = address.url
        self.model = model
        self.unwelcome: set[str] = set()  # what this server has rejected, of UNWELCOME
        self._on_request = on_request
        self._last_status = 0  # of the latest response in this call

    def complete(
        self, messages: list[dict[str, Any]], max_tokens: int, deadline: Deadline, calls_left: int
    ) -> Completion:
        """Ask for one reply. The client retries within the deadline and the calls that are left."""
        client = self._client(calls_left)
        # This look-up imports much of openai, which should not count against the deadline.
        create = client.chat.completions.with_raw_response.create

        async def post() -> Any:
            async with client:
                raw = await create(**self._arguments(messages, max_tokens))
            return raw.http_response

        with self._plain_failures(deadline):
            response = deadline.run(post())
        with self._understanding(response.content):
            return self._completion(response.json(), max_tokens)

    def stream(
        self, messages: list[dict[str, Any]], max_tokens: int, deadline: Deadline, calls_left: int
    ) -> Generator[str | Completion, None, None]:
        """As `complete`, but first yields all the text so far, each time that it grows."""
        client = self._client(calls_left)
        create = client.chat.completions.with_streaming_response.create
        arguments = self._arguments(messages, max_tokens) | {"stream": True}
        if "stream_options" not in self.unwelcome:
            arguments["stream_options"] = {"include_usage": True}

        async def post(send: Callable[[str | Completion], None]) -> None:
            async with client, create(**arguments) as raw:
                try:
                    send(await self._read_stream(raw.http_response, max_tokens, send))
                except MemsimError:
                    raise
                except Exception as error:  # the HTTP library's own, as the connection is lost
                    raise self._broke_off(type(error).__name__) from None

        with self._plain_failures(deadline), closing(deadline.stream(post)) as arriving:
            yield from arriving

    async def _read_stream(
        self, response: Any, max_tokens: int, send: Callable[[str], None]
    ) -> Completion:
        if "event-stream" not in response.headers.get("content-type", ""):  # it sent it all at once
            content = await response.aread()
            with self._understanding(content):
                return self._completion(json.loads(content), max_tokens)
        streamed = StreamedBody()
        async for data in event_data(response.aiter_bytes()):
            before = streamed.text
            with self._understanding(data):
                streamed.add(data)
            if streamed.text != before:
                send(streamed.text)
            if streamed.closed:
                break
        if not streamed.complete:
            raise self._broke_off("the server hung up")
        return self._completion(streamed.body, max_tokens)

    def _client(self, calls_left: int) -> Any:
        try:
            import openai
        except ImportError:
            raise MemsimError(NEEDS_OPENAI) from None
        self._last_status = 0
        return openai.AsyncOpenAI(
            base_url=self.url,
            api_key="none",  # the real one is added as each request leaves
            timeout=None,
            max_retries=min(ATTEMPTS, calls_left) - 1,
            http_client=self._http_client(),
        )

    def _arguments(self, messages: list[dict[str, Any]], max_tokens: int) -> dict[str, Any]:
        limit = "max_completion_tokens" if "max_tokens" in self.unwelcome else "max_tokens"
        arguments = {"model": self.model, "messages": messages, limit: max_tokens}
        if "temperature" not in self.unwelcome:
            arguments["temperature"] = 0
        return arguments

    @contextmanager
    def _plain_failures(self, deadline: Deadline) -> Iterator[None]:
        """Turn a call's time-out, and the client's errors, into our own."""
        import openai

        try:
            yield
        except TimeoutError:
            raise self._timed_out(deadline.seconds) from None
        except openai.APIConnectionError as error:
            cause = self.address.quote(str(error.__cause__ or "") or error)
            raise MemsimError(f"Cannot reach {self.url} ({cause}). Is it running?") from None
        except openai.APIStatusError as error:
            raise self._failure(error) from None

    @contextmanager
    def _understanding(self, content: bytes) -> Iterator[None]:
        """If this block cannot make sense of what the server sent, say so."""
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            sent = self.address.quote(content.decode(errors="replace")) or "it is empty"
            raise MemsimError(
                f"The reply from {self.url} is not a chat completion ({sent}). Is that the address "
                "of an OpenAI-compatible API? It usually ends in /v1."
            ) from None

    def _http_client(self) -> Any:
        import openai

        key = self.address.key()

        async def before_request(request: Any) -> None:
            if not self.address.is_openai():
                for name in set(request.headers) - PLAIN_HEADERS:
                    del request.headers[name]
            request.headers.pop("authorization", None)
            if key:
                request.headers["authorization"] = f"Bearer {key}"
            self._on_request()

        async def after_response(response: Any) -> None:
            self._last_status = response.status_code

        # Certificates are slow to load, and plain http on this computer needs none.
        plain = self.address.local and not self.address.encrypted
        try:
            return openai.DefaultAsyncHttpxClient(
                follow_redirects=False,
                verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if plain else True,
                trust_env=not self.address.local,
                event_hooks={"request": [before_request], "response": [after_response]},
            )
        except (ImportError, ValueError, OSError) as error:
            cause = type(error).__name__  # its text may quote a proxy's password
            raise MemsimError(
                f"The proxy or certificate settings are unusable ({cause})."
            ) from None

    def _completion(self, body: Any, max_tokens: int) -> Completion:
        """Read a response whose status is 200. Gateways send errors with that status too."""
        if body.get("error"):
            raise self._error_in_reply(body["error"])
        choice = body["choices"][0]
        if choice.get("error") or BROKE_OFF.search(_ending(choice)):
            raise self._error_in_reply(choice.get("error") or "the reply broke off")
        if refusal := _refusal(choice):
            reason = self.address.quote(refusal)
            raise MemsimError(f"{self.model} refused to reply ({reason}). Try another model.")
        text = _text(choice["message"])
        used_all = count_in(body, "usage", "completion_tokens") == max_tokens
        return Completion(
            text=text and self.address.without_key(text),
            cut_short=used_all or bool(OUT_OF_TOKENS.search(_ending(choice))),
            usage=usage_in(body),
        )

    def _broke_off(self, cause: str) -> MemsimError:
        return MemsimError(f"The reply from {self.url} broke off ({cause}).")

    def _timed_out(self, seconds: float) -> MemsimError:
        timed_out = f"{self.url} timed out after {seconds:g} s"
        if self._last_status >= 400:
            return MemsimError(
                f"{timed_out}, while retrying after HTTP {self._last_status}. {TRY_LATER}"
            )
        return MemsimError(
            f"{timed_out}, with no complete reply. For a slow model, give a longer timeout."
        )

    def _failure(self, error: Any) -> MemsimError:
        """Our words for the `openai.APIStatusError` that the client gave up with."""
        import openai

        status = error.status_code
        if status < 400:
            return MemsimError(
                f"{self.url} redirects elsewhere (HTTP {status}). Chats go only to the address "
                "that you name, so give the final one."
            )
        if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
            # The server's reason is left out, as it often quotes part of the key.
            advice = "Check the key in" if self.address.key() else "Put a key in the variable"
            return MemsimError(
                f"{self.url} refused access (HTTP {status}). {advice} {self.address.key_name()}."
            )
        why = f"(HTTP {status}: {self.address.quote(_reason(error.body))})"
        if isinstance(error, openai.NotFoundError):
            return MemsimError(f"{self.url} has no model {self.model!r}, or is not the API {why}.")
        if error.code == "insufficient_quota":
            return MemsimError(f"The account at {self.url} is out of credit {why}.")
        if isinstance(error, openai.RateLimitError):
            return MemsimError(f"{self.url} is limiting the rate of calls {why}. {TRY_LATER}")
        if unwelcome := self._newly_unwelcome(error.body):
            return unwelcome
        if isinstance(error, openai.InternalServerError) or status in (408, 409):
            return MemsimError(f"{self.url} failed {why}. {TRY_LATER}")
        return MemsimError(f"{self.url} refused the request {why}.")

    def _error_in_reply(self, error: object) -> MemsimError:
        reason = self.address.quote(_reason(error))
        failure = MemsimError(f"{self.url} sent an error in place of a reply ({reason}).")
        return self._newly_unwelcome(error) or failure

    def _newly_unwelcome(self, error: object) -> Unwelcome | None:
        """If the error names something that we can do without, note it for later calls."""
        said = f"{_get(error, 'param')} {_reason(error)}"
        for what, sign in UNWELCOME.items():
            if what not in self.unwelcome and regex.search(sign, said, regex.IGNORECASE):
                self.unwelcome.add(what)
                return Unwelcome(f"{self.url} does not take {what}.")
        return None


def _reason(error: object) -> object:
    return _get(error, "message") or error or "no reason given"


def _refusal(choice: dict[str, Any]) -> object:
    """The model's refusal, or the ending that stands for one, or None."""
    message = choice.get("message")
    content = _get(message, "content")
    blocks = content if isinstance(content, list) else []
    for part in [message, *blocks]:
        if refusal := _get(part, "refusal"):
            return refusal
    return _ending(choice) if REFUSED.match(_ending(choice)) else None


def _ending(choice: dict[str, Any]) -> str:
    return str(choice.get("finish_reason")).lower()


def _text(message: dict[str, Any]) -> str | None:
    """What the model wrote. It is "" only if the model plainly wrote nothing at all."""
    content = message.get("content")
    if text := without_reasoning(block_text(content)):
        return text
    is_blank = isinstance(content, str) and not content.strip()
    has_more = any(map(message.get, ("reasoning", "reasoning_content", "tool_calls")))
    return "" if is_blank and not has_more else None


def _get(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None
