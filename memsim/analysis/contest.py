"""The contest: a learner's memory against the built-in ones, on chats it was not designed for."""

import inspect
from functools import lru_cache, partial
from typing import Any

import pandas as pd

from memsim.analysis.comparison import cost_a_turn, distinct, resends_everything, tabulate
from memsim.chat.conversation import Conversation
from memsim.chat.evidence import scorable
from memsim.chat.examples import contest_chats
from memsim.chat.tokens import Tokenizer, get_tokenizer
from memsim.memory.hybrid import as_memory
from memsim.memory.names import NEED_THE_MODEL
from memsim.memory.own.adapters import as_given
from memsim.support.errors import MemsimError, as_list
from memsim.text.embeddings import has_embedding_model

PRACTICE = "riya"
BUDGET = 300
LEAD = 0.05  # a smaller gap is three probes or fewer of the 75, which could be luck
YOURS = "yours"
TO_BEAT = ("window", "summary", "facts")
RIVALS = (*TO_BEAT, "search", "window+summary+facts+search")


def contest(memory: Any, budget: int = BUDGET, chats: Any = None) -> pd.DataFrame:
    """A row for each memory, best first. `score` is the mean recall on the unseen conversations.

    `chats` replaces those with conversations of your own, which need probes. The recorded memories
    take no part, as the large model was not recorded on the unseen chats.
    """
    terms = budget, get_tokenizer(), scored_chats(chats)
    rivals = RIVALS + (NEED_THE_MODEL if has_embedding_model() else ())
    yours = _result(memory, *terms)  # first, so that a mistake in it shows at once
    rows = {name: _rival(name, *terms) for name in rivals} | {YOURS: yours}
    table = pd.DataFrame.from_dict(rows, orient="index")
    table.attrs["unit"] = terms[1].unit
    return table.sort_values("score", ascending=False, kind="stable")


def scored_chats(chats: Any) -> tuple[Conversation, ...]:
    given = contest_chats() if chats is None else tuple(as_list(chats))
    if not given or not all(isinstance(chat, Conversation) for chat in given):
        raise MemsimError("chats is a list of conversations, such as memsim.load(folder) returns.")
    for chat in given:
        if not chat.probes:
            raise MemsimError(f"The chat {chat.title!r} has no probes, so it cannot be scored.")
        scorable(chat.probes, chat)
    return given


def _result(
    memory: Any, budget: int, tokenizer: Tokenizer, chats: tuple[Conversation, ...]
) -> dict[str, float]:
    if resends_everything(memory):
        raise MemsimError("`full` cannot enter the contest, as it does not keep within a budget.")
    runs = tabulate([PRACTICE, *chats], [memory], budget, tokenizer=tokenizer)
    unseen = runs.iloc[1:]
    means = {
        "score": unseen["recall"].mean(),
        "outdated": unseen["outdated"].mean(),
        "cost": cost_a_turn(unseen).mask(unseen["upkeep"].isna()).mean(skipna=False),
    }
    titles = distinct([*means, PRACTICE, *(chat.title for chat in chats)])[len(means) :]
    return dict(zip(titles, runs["recall"], strict=True)) | means


def refuse_built_in(memory: Any) -> None:
    """An entry may use memsim's memories, but some of its code must be the learner's own."""
    entry = as_memory(memory)
    if not any(_has_own_code(as_given(part)) for part in entry.members):
        raise MemsimError(
            f"{entry.name} is built in, so it cannot enter the contest. Write a function or a "
            "class of your own. It may use the built-in memories."
        )


def _has_own_code(thing: Any) -> bool:
    if isinstance(thing, partial):
        held = [thing.func, *thing.args, *thing.keywords.values()]
    elif inspect.isroutine(thing):
        return not str(getattr(thing, "__module__", "")).startswith("memsim.")
    else:  # its methods, and any summariser or extractor that it was given
        members = [pair for kind in type(thing).__mro__ for pair in vars(kind).items()]
        held = [one for name, one in members if inspect.isfunction(one) and name != "__init__"]
        held += getattr(thing, "__dict__", {}).values()
    return any(_has_own_code(one) for one in held if callable(one))


_rival = lru_cache(maxsize=64)(_result)
