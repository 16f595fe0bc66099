"""Sending a message from the app: which model replies, and going on without one that fails."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial

from memsim.account import Chat, Exchange
from memsim.account.chat import Product, Replier
from memsim.client.chosen import ChatModel, chosen_model
from memsim.client.replying import within_reserve
from memsim.core.request import Request
from memsim.support.errors import MemsimError
from memsim.text.extractors import extract_facts
from memsim.widgets.talk.waiting import one_line


class Sender:
    """Calls `on_reply(question, reply)` as a reply grows. The account keeps its own settings."""

    def __init__(self, on_reply: Callable[[str, str], None]) -> None:
        self.on_reply = on_reply
        self.failure = ""  # while there is one, no model is asked
        self.chosen: ChatModel | None = None
        self.try_again()

    def try_again(self) -> None:
        self.failure = ""
        try:
            self.chosen = chosen_model()
        except MemsimError as error:
            self.failure = str(error)

    def send(self, chat: Chat, text: str) -> Exchange:
        if not self.failure and (chat.product.replier or self.chosen):
            product = replace(chat.product, replier=partial(self._reply, chat.product.replier))
            try:
                return replace(chat, product=product).send(text)
            except MemsimError:
                if not self.failure:  # the message was refused, and the model is not to blame
                    raise
        return replace(chat, product=_without_model(chat.product)).send(text)

    def _reply(self, own: Replier | None, request: Request) -> str:
        self.on_reply(request.question.content, "")
        try:
            return own(request) if own else self._stream(request)
        except Exception as error:  # a replier of the user's may fail in any way
            self.failure = one_line(error)
            raise

    def _stream(self, request: Request) -> str:
        assert self.chosen
        reply = ""
        with closing(self.chosen.stream(request)) as pieces:
            for piece in pieces:
                reply += piece
                self.on_reply(request.question.content, reply)
        return within_reserve(reply, request.limits, self.chosen.name)


def _without_model(product: Product) -> Product:
    """If the model that replies also picks out the facts, the rules take that over."""
    model = getattr(product.replier, "__self__", None)
    does_both = product.extractor == getattr(model, "extract", None)
    extractor = extract_facts if does_both else product.extractor
    return replace(product, replier=None, extractor=extractor)
