"""A call to a model, as a learner's code makes it: `response = model(messages)`."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, NamedTuple

from memsim.chat.conversation import Conversation
from memsim.chat.tokens import get_tokenizer
from memsim.client.chosen import ChatModel, chosen_model
from memsim.core.passage import Passage
from memsim.core.request import Limits, Request
from memsim.models.stand_in import LABEL, as_response, stand_in
from memsim.simple import Messages
from memsim.support.errors import MemsimError
from memsim.widgets.markup import Html, quiet
from memsim.widgets.talk import bubbles

ModelFunction = Callable[[Messages], Any]


class Chosen:
    """The chosen model, called as the stand-in is. Its `usage` is memsim's own count."""

    def __init__(self, model: ChatModel) -> None:
        self.model = model
        self.name = model.name

    def __call__(self, messages: Messages) -> Any:
        *earlier, last = checked(messages).messages
        chat = Conversation(earlier)
        everything = [Passage(0, len(earlier))]
        limits = Limits(get_tokenizer(), pin_system=False)
        request = Request(chat, len(chat.turns) + 1, last, everything, limits)
        response = as_response(messages, self.model.reply(request))
        response.model = self.name
        return response


def chosen_or_stand_in() -> ModelFunction:
    """The model that `--model`, `--local` or `memsim.use_model` chose, or else the stand-in."""
    model = chosen_model()
    return Chosen(model) if model else stand_in


def checked(messages: Messages) -> Conversation:
    """The messages, if they make a request."""
    chat = Conversation.from_messages(messages)
    if not chat.messages:
        raise MemsimError("A request needs at least one message.")
    return chat


class Call(NamedTuple):
    """A request, and the model's response to it."""

    request: Messages
    response: Any

    @property
    def text(self) -> str:
        return str(self.response.choices[0].message.content or "(The reply is empty.)")

    def reply_bubble(self, reply: str) -> Html:
        """A reply that says once who wrote it. The stand-in says so in the text itself."""
        writer = "" if LABEL in reply else str(self.response.model or "")
        return bubbles.bubble(reply, user=False, by=writer)

    def usage(self) -> str:
        usage = self.response.usage
        names = ("prompt_tokens", "completion_tokens") if usage else ()
        return "".join(quiet(f"usage.{name}: {getattr(usage, name)}") for name in names)


def make_call(model: ModelFunction, messages: Messages) -> Call:
    request = [message.to_dict() for message in checked(messages).messages]
    return Call(request, model(deepcopy(messages)))
