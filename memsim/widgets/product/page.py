"""What the app's pages share: how a control acts on the account, and a few small widgets."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

import ipywidgets

from memsim.account import Account
from memsim.readers.decoding import decode
from memsim.readers.notices import Notices
from memsim.support.errors import MemsimError
from memsim.widgets.markup import quiet, text
from memsim.widgets.screen import Screen
from memsim.widgets.typing_box import TypingBox
from memsim.widgets.upload import Upload
from memsim.widgets.view import button

Action = Callable[[], object]
Handler = Callable[[Any], object]


class Host(Protocol):
    account: Account

    def act(self, action: Action) -> bool:
        """Run an action, show the string that it returns or its refusal, and refresh."""

    def run(self, action: Action) -> None:
        """The same, but a refusal is raised, for the caller to show."""

    def reindex(self) -> None:
        """Embed what is waiting, and show the progress."""

    def confirm(self, question: str, action: Action) -> None:
        """Ask before running an action."""


class Page(ipywidgets.VBox):
    """One tab. It holds no state of the account's: `refresh` reads that afresh."""

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host, self.account = host, host.account
        self.buttons: dict[str, Any] = {}

    def refresh(self) -> None:
        """Show the account as it stands."""

    def button(self, name: str, action: Action) -> Any:
        self.buttons[name] = button(name, lambda: self.host.act(action))
        return self.buttons[name]

    def watch(self, control: Any, action: Handler = lambda value: None) -> Any:
        control.observe(lambda change: self.host.act(lambda: action(change.new)), "value")
        return control

    def upload_button(self, name: str, most: int, action: Callable[[str, bytes], object]) -> Upload:
        """For a file of at most `most` characters, which take up to four bytes each."""

        def refuse(why: str) -> None:
            raise MemsimError(why)

        return Upload(
            lambda file, content: self.host.act(lambda: action(file, content)),
            lambda why: self.host.act(lambda: refuse(why)),
            limit=4 * most,
            label=name,
        )

    def box(
        self, name: str, press: str, action: Handler = lambda typed: None, **options: Any
    ) -> Any:
        """A box whose text goes to `action`, and comes back if that refuses it."""
        made = TypingBox(name, button=press, **options)
        if made.keep:  # emptying such a box counts too
            return self.watch(made, action)
        made.on_send = lambda typed: self.host.act(lambda: action(typed))
        return made


def file_text(name: str, content: bytes, most: int) -> str:
    """An uploaded file's text, in any usual encoding, if it has at most `most` characters."""
    try:
        read = "".join(decode([content[: 4 * most]], Notices()))
    except MemsimError:
        raise MemsimError(f"{name} is not a text file. Save it as plain text.") from None
    if len(read) > most or len(content) > 4 * most:
        raise MemsimError(f"{name} is too long: the limit is {most:,} characters.")
    return read


def group(title: str, *parts: Any) -> Any:
    """Settings under a heading. A string among them is a line of explanation."""
    widgets = [Screen(quiet(part)) if isinstance(part, str) else part for part in parts]
    return ipywidgets.VBox([Screen(f"<h3>{text(title)}</h3>"), *widgets]).add_class("m-group")


def offer(control: Any, options: Iterable[Any], value: Any) -> None:
    """Give a list its options, and select `value` if it is among them, or else the first."""
    listed = tuple(option if isinstance(option, tuple) else (option, option) for option in options)
    if listed != control.options:
        control.options = listed
    values = [option for _, option in listed]
    control.value = value if value in values else next(iter(values), None)
