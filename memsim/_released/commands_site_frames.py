"""Names that `memsim.commands.site.frames` once defined, and still answers to."""

import base64
import re

from memsim.commands.site._charts import webp

PNG = re.compile(r'src="data:image/png;base64,([^"]+)"')


def smaller(markup: str) -> str:
    """The same HTML with its pictures as WebP, at a third of the size, and their sizes given."""
    markup = PNG.sub(lambda found: webp(base64.b64decode(found[1])), markup)
    return re.sub(r"<img [^>]*>", r'<div class="chart">\g<0></div>', markup)
