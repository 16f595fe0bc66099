"""One OpenAI-compatible server: which key it gets, how it is called, and how its failures read.

Requests go only to the address that the user named. Redirects are not followed, and a server on
this computer is never reached through a proxy.
"""

import ipaddress
import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import regex

from memsim._support.errors import MemsimError
from memsim.chat.message import Message

OLLAMA = "http://localhost:11434/v1"
OPENAI = "https://api.openai.com/v1"
PLAIN_HEADERS = {
    "accept",
    "accept-encoding",
    "content-length",
    "content-type",
    "host",
    "user-agent",
    "x-stainless-raw-response",  # the client's own note to itself
}
THINKING = regex.compile(r"\A\s*<think>.*?(?:</think>|\Z)", regex.DOTALL)
SHORTEST_SECRET = 8  # characters; a shorter key is a placeholder, and may be an ordinary word


class Completion(NamedTuple):
    text: str
    cut_short: bool


class TryAgain(MemsimError):
    """A failure that may pass. `wait` is the seconds that the server asked for, if it did."""

    def __init__(self, message: str, wait: float | None) -> None:
        super().__init__(message)
        self.wait = wait


class Endpoint:
    """It holds no key: that is read from the environment for each call."""

    def __init__(self, base_url: str | None, timeout: float) -> None:
        self.url = _checked(os.environ.get("OPENAI_BASE_URL") if base_url is None else base_url)
        self.timeout = timeout
        self.local = _is_loopback(urlsplit(self.url).hostname or "")
        self._refused: set[str] = set()  # parameters that this server does not take

    def complete(self, model: str, messages: list[dict[str, Any]], max_tokens: int) -> Completion:
        """Make one call."""
        client, key = self._client, self._key()
        import openai

        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        options = {limit: max_tokens} | (
            {} if "temperature" in self._refused else {"temperature": 0}
        )
        try:
            create = client.chat.completions.with_raw_response.create
            response = create(model=model, messages=messages, **options).http_response
        except openai.APITimeoutError:
            raise MemsimError(
                f"{self.url} timed out after {self.timeout:g} s. For a slow model, give a longer "
                "timeout."
            ) from None
        except openai.APIConnectionError as error:
            cause = _one_line(str(error.__cause__ or error), key)
            raise MemsimError(f"Cannot reach {self.url} ({cause}). Is it running?") from None
        except openai.APIStatusError as error:
            raise self._explained(error, model, key) from None
        try:
            choice = response.json()["choices"][0]
            text = Message.from_dict({**choice["message"], "role": "user", "refusal": ""}).content
        except (ValueError, LookupError, TypeError, RecursionError, MemsimError):
            raise MemsimError(
                f"The reply from {self.url} is not a chat completion. Is that the address of an "
                "OpenAI-compatible API? It usually ends in /v1."
            ) from None
        text = _hidden(THINKING.sub("", text), key).strip()
        return Completion(text, choice.get("finish_reason") == "length")

    @cached_property
    def _client(self) -> Any:
        try:
            import openai
        except ImportError:
            raise MemsimError(
                "A real model needs the openai package. Install it with: python -m pip install "
                "openai (in a notebook: %pip install openai)"
            ) from None
        try:
            http = openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=not self.local,
                event_hooks={"request": [self._sign]},
            )
        except (ImportError, ValueError, OSError) as error:
            cause = type(error).__name__  # its text may quote a proxy's password
            raise MemsimError(
                f"The proxy or certificate settings are unusable ({cause})."
            ) from None
        return openai.OpenAI(
            base_url=self.url, api_key="none", timeout=self.timeout, max_retries=0, http_client=http
        )

    def _sign(self, request: Any) -> None:
        """Add the key, and keep from other servers the headers made from OPENAI_ variables."""
        if not self._is_openai():
            for name in set(request.headers) - PLAIN_HEADERS:
                del request.headers[name]
        request.headers.pop("authorization", None)
        if key := self._key():
            request.headers["authorization"] = f"Bearer {key}"

    def _is_openai(self) -> bool:
        """Whether this is the server that the OPENAI_ variables are meant for."""
        meant = os.environ.get("OPENAI_BASE_URL", "").strip() or OPENAI
        return meant.rstrip("/") == self.url

    def _key_name(self) -> str:
        own = os.environ.get("MEMSIM_API_KEY", "").strip()
        return "OPENAI_API_KEY" if self._is_openai() and not own else "MEMSIM_API_KEY"

    def _key(self) -> str:
        name = self._key_name()
        key = os.environ.get(name, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise MemsimError(f"{name} has a character that no key has. Copy it again.")
        if key and not self.local and not self.url.startswith("https:"):
            raise MemsimError(
                f"{name} would travel unencrypted to {self.url}: unset it, or use https."
            )
        return key

    def _explained(self, error: Any, model: str, key: str) -> MemsimError:
        status, name = error.status_code, self._key_name()
        if status in (401, 403):  # the body is left out, as it often quotes part of the key
            advice = f"Check the key in {name}" if key else f"Put a key in the variable {name}"
            return MemsimError(f"{self.url} refused access (HTTP {status}). {advice}.")
        if status < 400:
            return MemsimError(
                f"{self.url} redirects elsewhere (HTTP {status}). Chats go only to the address "
                "that you name, so give the final one."
            )
        body = error.body if isinstance(error.body, Mapping) else {"message": error.body}
        said = _one_line(str(body.get("message") or body.get("detail") or "no reason given"), key)
        failed = f"(HTTP {status}: {said})"
        parameter = body.get("param")
        if parameter in ("max_tokens", "temperature") and parameter not in self._refused:
            self._refused.add(parameter)  # OpenAI's reasoning models take neither
            return TryAgain(f"{self.url} does not take {parameter} {failed}.", 0)
        if status == 404:
            return MemsimError(f"{self.url} has no model {model!r}, or is not the API {failed}.")
        if status == 429 and body.get("code") == "insufficient_quota":
            return MemsimError(f"The account at {self.url} is out of credit {failed}.")
        if status == 429 or status >= 500:
            trouble = "is limiting the rate of calls" if status == 429 else "failed"
            asked = error.response.headers.get("retry-after", "")
            wait = float(asked) if regex.fullmatch(r"[0-9]+(\.[0-9]+)?", asked) else None
            return TryAgain(f"{self.url} {trouble} {failed}.", wait)
        return MemsimError(f"{self.url} refused the request {failed}.")


def _checked(url: object) -> str:
    """A refused address is never quoted, as it may hold a key."""
    if not url:
        raise MemsimError(
            f"Say where the model runs, with base_url (--base-url): {OLLAMA} for Ollama, or the "
            "address of a hosted API, which will then be sent the chat."
        )
    try:
        parts = urlsplit(str(url).strip())
        host = (parts.hostname or "").encode("idna")
        valid = parts.scheme in ("http", "https") and bool(host) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or regex.search(r"[\s\p{C}]", parts.geturl()):
        raise MemsimError(f"The base URL must be a web address, such as {OLLAMA}.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise MemsimError("The base URL cannot hold @, ? or #. A key goes in MEMSIM_API_KEY.")
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".") == "localhost"
    return address.is_loopback or address.is_unspecified  # servers print 0.0.0.0 as their address


def _hidden(text: str, key: str) -> str:
    return text.replace(key, "[key]") if len(key) >= SHORTEST_SECRET else text


def _one_line(said: str, key: str) -> str:
    """A server's words, without any word that quotes the start or the end of the key."""
    ends = (key[:6], key[-4:]) if key else ()
    words = regex.sub(r"\p{C}", " ", _hidden(said, key)).split()
    return " ".join("[key]" if any(end in word for end in ends) else word for word in words)[:200]
