"""The contest: a learner's memory against the built-in ones, on chats it was not designed for."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from memsim._support.errors import MemsimError
from memsim.analysis.comparison import cost_a_turn, resends_everything, tabulate
from memsim.chat.examples import contest_chats
from memsim.chat.tokens import Tokenizer, get_tokenizer
from memsim.core.hybrid import NEED_THE_MODEL
from memsim.text.embeddings import has_embedding_model

if TYPE_CHECKING:
    import pandas as pd

PRACTICE, UNSEEN = "riya", tuple(chat.title for chat in contest_chats())
BUDGET = 300
LEAD = 0.05  # a smaller gap is three probes or fewer of the 75, which could be luck
YOURS = "yours"
TO_BEAT = ("window", "summary", "facts")
RIVALS = (*TO_BEAT, "search", "window+summary+facts+search")


def contest(memory: Any, budget: int = BUDGET) -> "pd.DataFrame":
    """A row for each memory, best first. `score` is the mean recall on the unseen conversations.

    The recorded memories take no part, as the large model was not recorded on those.
    """
    import pandas as pd

    tokenizer = get_tokenizer()
    rivals = RIVALS + (NEED_THE_MODEL if has_embedding_model() else ())
    yours = _result(memory, budget, tokenizer)  # first, so that a mistake in it shows at once
    rows = {name: _rival(name, budget, tokenizer) for name in rivals} | {YOURS: yours}
    table = pd.DataFrame.from_dict(rows, orient="index")
    table.attrs["unit"] = tokenizer.unit
    return table.sort_values("score", ascending=False, kind="stable")


def _result(memory: Any, budget: int, tokenizer: Tokenizer) -> dict[str, float]:
    if resends_everything(memory):
        raise MemsimError("`full` cannot enter the contest, as it does not keep within a budget.")
    runs = tabulate([PRACTICE, *contest_chats()], [memory], budget, tokenizer=tokenizer)
    unseen = runs.iloc[1:]
    return {
        **dict(zip([PRACTICE, *UNSEEN], runs["recall"], strict=True)),
        "score": unseen["recall"].mean(),
        "outdated": unseen["outdated"].mean(),
        "cost": cost_a_turn(unseen).mean(),
    }


_rival = lru_cache(maxsize=64)(_result)
