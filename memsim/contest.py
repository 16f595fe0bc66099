"""The contest: a learner's memory against the built-in ones, on chats it was not designed for."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import memsim
from memsim.comparison import cost_a_turn, resends_everything
from memsim.errors import MemsimError
from memsim.memory.hybrid import NEED_THE_MODEL
from memsim.tokens import Tokenizer

if TYPE_CHECKING:
    import pandas as pd

PRACTICE, UNSEEN = "riya", ("companion", "work")
BUDGET = 500
YOURS = "yours"
TO_BEAT = ("window", "summary", "facts")
RIVALS = (*TO_BEAT, "search", "window+summary+facts+search")


def contest(memory: Any, budget: int = BUDGET) -> "pd.DataFrame":
    """A row for each memory, best first. `score` is the mean recall on the unseen conversations."""
    import pandas as pd

    tokenizer = memsim.get_tokenizer()
    rivals = RIVALS + (NEED_THE_MODEL if memsim.has_embedding_model() else ())
    rows = {name: _rival(name, budget, tokenizer) for name in rivals}
    rows[YOURS] = _result(memory, budget, tokenizer)
    table = pd.DataFrame.from_dict(rows, orient="index")
    table.attrs["unit"] = tokenizer.unit
    return table.sort_values("score", ascending=False, kind="stable")


def _result(memory: Any, budget: int, tokenizer: Tokenizer) -> dict[str, float]:
    if resends_everything(memory):
        raise MemsimError("`full` cannot enter the contest, as it does not keep within a budget.")
    runs = memsim.compare([PRACTICE, *UNSEEN], [memory], budget, tokenizer=tokenizer)
    unseen = runs.iloc[1:]
    return {
        **dict(zip([PRACTICE, *UNSEEN], runs["recall"], strict=True)),
        "score": unseen["recall"].mean(),
        "outdated": unseen["outdated"].mean(),
        "cost": cost_a_turn(unseen).mean(),
    }


_rival = lru_cache(maxsize=64)(_result)
