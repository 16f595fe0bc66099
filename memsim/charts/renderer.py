"""Most of a chart's drawing time goes on its text, which seldom changes when a slider moves."""

# mypy: allow-untyped-calls

from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from PIL import Image

MOST = 300  # texts remembered


class Renderer(RendererAgg):
    """Draws as Agg does, but keeps the pixels of each text to paste in next time."""

    def __init__(self, width: int, height: int, dpi: float) -> None:
        super().__init__(width, height, dpi)
        self.scratch = RendererAgg(width, height, dpi)
        self.texts: dict[Any, Any] = {}

    def draw_text(self, gc: Any, x: float, y: float, s: str, *font: Any, **more: Any) -> None:
        prop, angle = font[:2]
        key = (x, y, s, hash(prop), angle, gc.get_rgb(), str(gc.get_clip_rectangle()))
        if key not in self.texts:
            if len(self.texts) > MOST:
                self.texts.clear()
            self.scratch.clear()
            self.scratch.draw_text(gc, x, y, s, *font, **more)
            pixels = np.asarray(self.scratch.buffer_rgba())
            ink = Image.fromarray(pixels).getbbox() or (0, 0, 1, 1)
            left, top, right, bottom = ink
            self.texts[key] = (
                left,
                self.height - bottom,
                pixels[top:bottom, left:right][::-1].copy(),
            )
        self.draw_image(self.new_gc(), *self.texts[key])
