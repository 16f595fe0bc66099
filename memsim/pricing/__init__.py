"""What a run costs in money: prices, prompt caching, and what a bill cannot show."""

from memsim.pricing.billing import bill
from memsim.pricing.price import Price, get_price, presets
from memsim.pricing.small_print import caveats

__all__ = ["Price", "bill", "caveats", "get_price", "presets"]
