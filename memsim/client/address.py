"""A server's address, the key that may go to it, and how that key is kept out of what we show."""

import ipaddress
import os
from urllib.parse import urlsplit

import regex

from memsim.support.errors import MemsimError

OLLAMA = "http://localhost:11434/v1"
OPENAI = "https://api.openai.com/v1"
SHORTEST_SECRET = 8  # characters; a shorter key is a placeholder, and may be an ordinary word
LONGEST_QUOTE = 200  # characters of a server's own words in an error


class Address:
    """It holds no key: that is read from the environment for each call."""

    def __init__(self, base_url: str | None) -> None:
        self.url = _checked(os.environ.get("OPENAI_BASE_URL") if base_url is None else base_url)
        self.local = _is_loopback(urlsplit(self.url).hostname or "")
        self.encrypted = self.url.startswith("https:")

    def is_openai(self) -> bool:
        """Whether this is the server that the OPENAI_ variables are meant for."""
        meant = os.environ.get("OPENAI_BASE_URL", "").strip() or OPENAI
        return meant.rstrip("/") == self.url

    def key_name(self) -> str:
        """The environment variable that holds this server's key."""
        own = os.environ.get("MEMSIM_API_KEY", "").strip()
        return "OPENAI_API_KEY" if self.is_openai() and not own else "MEMSIM_API_KEY"

    def key(self) -> str:
        """The key to send, or "" if there is none. One that cannot go safely is refused."""
        name = self.key_name()
        key = os.environ.get(name, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise MemsimError(f"{name} has a character that no key has. Copy it again.")
        if key and not self.local and not self.encrypted:
            raise MemsimError(
                f"{name} would travel unencrypted to {self.url}: unset it, or use https."
            )
        return key

    def without_key(self, text: str) -> str:
        key = self.key()
        return text.replace(key, "[key]") if len(key) >= SHORTEST_SECRET else text

    def quote(self, said: object) -> str:
        """A server's words on one line, less any word that shows the start or end of the key."""
        key = self.key()
        ends = (key[:6], key[-4:]) if key else ()
        words = regex.sub(r"\p{C}", " ", self.without_key(str(said))).split()
        safe = ["[key]" if any(end in word for end in ends) else word for word in words]
        return " ".join(safe)[:LONGEST_QUOTE]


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
