"""Names that `memsim.widgets.bill` once defined, and still answers to."""

from memsim.analysis.run import Run
from memsim.pricing import caveats
from memsim.pricing.price import PriceLike
from memsim.widgets.bill import _folded
from memsim.widgets.markup import Html


def terms(run: Run, price: PriceLike) -> Html:
    """The small print of one run's bill, folded."""
    return _folded(caveats(run, price))
