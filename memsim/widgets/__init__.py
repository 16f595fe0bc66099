"""Controls around the charts, and HTML views of requests. No simulation logic lives here.

Importing a view means that this is a lesson, so the notebook's friendlier messages begin here.
"""

from memsim.widgets.notebook import be_friendly
from memsim.widgets.screen import show_charts_in_the_theme

be_friendly()
show_charts_in_the_theme()
