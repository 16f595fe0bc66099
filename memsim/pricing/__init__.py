"""What a run costs in money: prices, prompt caching, and what a bill cannot show."""

from memsim.pricing.billing import bill
from memsim.pricing.logs import beside_log
from memsim.pricing.price import Price, get_price, presets
from memsim.pricing.small_print import caveats
from memsim.pricing.totals import crossover, overview
from memsim.pricing.unknown import why_no_dollars

__all__ = [
    "Price",
    "beside_log",
    "bill",
    "caveats",
    "crossover",
    "get_price",
    "overview",
    "presets",
    "why_no_dollars",
]
