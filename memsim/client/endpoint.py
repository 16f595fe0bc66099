"""One OpenAI-compatible server: which key it gets, how it is called, and how its failures read.

Requests go only to the address that the user named. Redirects are not followed, and a server on
this computer is never reached through a proxy.
"""

import ipaddress
import os
import ssl
import time
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import regex

from memsim.client.wire import block_text, without_reasoning
from memsim.support.errors import MemsimError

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
# What some servers do not take, and how their errors name it.
UNWELCOME = {
    "max_tokens": r"^max_tokens |max_completion_tokens",
    "temperature": r"\btemperature\b",
    "other roles": r"must alternate|system role|developer instruction",
}
REFUSED = regex.compile(r"content_filter|refusal|safety", regex.IGNORECASE)  # as a finish_reason
SHORTEST_SECRET = 8  # characters; a shorter key is a placeholder, and may be an ordinary word


class Completion(NamedTuple):
    text: str
    cut_short: bool


class TryAgain(MemsimError):
    """A failure that may pass. `wait` is the seconds that the server asked for, if it did."""

    def __init__(self, message: str, wait: float | None) -> None:
        super().__init__(message)
        self.wait = wait


class Unwelcome(TryAgain):
    """The server rejected something that the next call does without."""


class Endpoint:
    """It holds no key: that is read from the environment for each call."""

    def __init__(self, base_url: str | None, timeout: float) -> None:
        self.url = _checked(os.environ.get("OPENAI_BASE_URL") if base_url is None else base_url)
        self.timeout = timeout
        self.local = _is_loopback(urlsplit(self.url).hostname or "")
        self.unwelcome: set[str] = set()  # what this server has rejected, of UNWELCOME
        self.prompt_tokens = 0  # what the server says that it read in the last call, if it says

    def complete(self, model: str, messages: list[dict[str, Any]], max_tokens: int) -> Completion:
        """Make one call."""
        client, key = self._client, self._key()
        import openai

        limit = "max_completion_tokens" if "max_tokens" in self.unwelcome else "max_tokens"
        options = {limit: max_tokens, "temperature": 0}
        options = {name: value for name, value in options.items() if name not in self.unwelcome}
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
            response = error.response
        if failure := self._failure(response, model, key):
            raise failure
        try:
            return self._completion(response.json(), model, key)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise MemsimError(
                f"The reply from {self.url} is not a chat completion. Is that the address of an "
                "OpenAI-compatible API? It usually ends in /v1."
            ) from None

    def _completion(self, body: Any, model: str, key: str) -> Completion:
        choice, usage = body["choices"][0], body.get("usage")
        ending = str(choice.get("finish_reason"))
        message = {} if REFUSED.match(ending) else choice["message"]
        content = message.get("content")
        parts = [message, *(content if isinstance(content, list) else [])]
        refusals = [part["refusal"] for part in parts if _get(part, "refusal")]
        if refusals or REFUSED.match(ending):
            reason = _one_line(str(refusals[0] if refusals else ending), key)
            raise MemsimError(f"{model} refused to reply ({reason}). Try another model.")
        read = _get(usage, "prompt_tokens")
        self.prompt_tokens = read if isinstance(read, int) else 0
        return Completion(_hidden(without_reasoning(block_text(content)), key), ending == "length")

    @cached_property
    def _client(self) -> Any:
        try:
            import openai
        except ImportError:
            raise MemsimError(
                "A real model needs the openai package. Install it with: python -m pip install "
                "openai (in a notebook: %pip install openai)"
            ) from None
        # Certificates are slow to load, and plain http on this computer needs none.
        plain = self.local and not self.url.startswith("https:")
        try:
            http = openai.DefaultHttpxClient(
                follow_redirects=False,
                verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if plain else True,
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

    def _failure(self, response: Any, model: str, key: str) -> MemsimError | None:
        status, name, error = response.status_code, self._key_name(), _reported(response)
        if status < 300 and not error:
            return None
        if 300 <= status < 400:
            return MemsimError(
                f"{self.url} redirects elsewhere (HTTP {status}). Chats go only to the address "
                "that you name, so give the final one."
            )
        if status < 300 and regex.fullmatch(r"[45][0-9][0-9]", str(error.get("code"))):
            status = int(error["code"])  # a gateway passes on the status of the server behind it
        reason = str(error.get("message") or error.get("detail") or error or "no reason given")
        failed = f"(HTTP {status}: {_one_line(reason, key)})"
        if status in (401, 403):
            if response.status_code == status:  # such a body often quotes part of the key
                failed = f"(HTTP {status})"
            advice = f"Check the key in {name}" if key else f"Put a key in the variable {name}"
            return MemsimError(f"{self.url} refused access {failed}. {advice}.")
        for what, sign in UNWELCOME.items():
            named = regex.search(sign, f"{error.get('param')} {reason}", regex.IGNORECASE)
            if named and what not in self.unwelcome and status not in (404, 429):
                self.unwelcome.add(what)
                return Unwelcome(f"{self.url} does not take {what} {failed}.", 0)
        if status == 404:
            return MemsimError(f"{self.url} has no model {model!r}, or is not the API {failed}.")
        if error.get("code") == "insufficient_quota":
            return MemsimError(f"The account at {self.url} is out of credit {failed}.")
        if status in (408, 409, 429) or status >= 500:
            trouble = "is limiting the rate of calls" if status == 429 else "failed"
            return TryAgain(f"{self.url} {trouble} {failed}.", _wait(response.headers))
        return MemsimError(f"{self.url} refused the request {failed}.")


def _reported(response: Any) -> dict[str, Any]:
    """The error in a response, whatever its status, or nothing. Servers put it in many places."""
    try:
        body = _first(response.json())
    except (ValueError, RecursionError):
        return {"message": response.text} if response.status_code >= 400 and response.text else {}
    choice = _first(_get(body, "choices"))
    error = _get(body, "error") or _get(choice, "error")
    if _get(choice, "finish_reason") == "error":
        error = error or "the reply broke off"
    has_reason = isinstance(_get(body, "message") or _get(body, "detail"), str)
    if not isinstance(error, dict) and not choice and has_reason:
        error = body
    error = error or (body if response.status_code >= 400 else None) or {}
    return error if isinstance(error, dict) else {"message": error}


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value


def _get(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None


def _wait(headers: Any) -> float | None:
    """Retry-After is seconds or a date. A date is read by the server's clock: ours may be off."""
    for name, in_a_second in ("retry-after-ms", 1000), ("retry-after", 1):
        if regex.fullmatch(r"[0-9]+(\.[0-9]+)?", asked := headers.get(name, "")):
            return float(asked) / in_a_second
    then, now = parsedate_tz(asked), parsedate_tz(headers.get("date", ""))
    try:
        return max(mktime_tz(then) - (mktime_tz(now) if now else time.time()), 0) if then else None
    except (ValueError, OverflowError):
        return None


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
