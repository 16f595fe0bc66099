"""Names that `memsim.widgets.basics` once defined, and still answers to."""

import json
from typing import TYPE_CHECKING

from memsim.core.request import Request
from memsim.widgets.markup import Html, fold, text

if TYPE_CHECKING:
    import pandas as pd


def as_json(request: Request) -> Html:
    """The request as an API receives it, folded."""
    listed = json.dumps(request.messages, indent=2, ensure_ascii=False)
    code = f'<pre style="white-space:pre-wrap">{text(listed, 20_000)}</pre>'
    return fold(f"Open turn {request.turn}'s request", code)


def milestones(costs: "pd.DataFrame") -> "pd.DataFrame":
    """A few turns of a cost table, the last among them."""
    return costs[costs.index.isin([1, 2, 5, 10, len(costs)])]
