"""Fonts for the scripts that matplotlib's own font lacks, so that no label is a row of boxes."""

import logging
import re
import unicodedata
from functools import lru_cache

from matplotlib import font_manager

NO_FONT = "no font"
FAMILIES = ["DejaVu Sans"]  # matplotlib's own, and then each that a label has needed


def drawable(text: str) -> str:
    """The text, with a note in place of any characters that no installed font has."""
    missing = "" if text.isascii() else _not_in_any_font(frozenset(text))
    if not missing:
        return text
    letters = f"[{re.escape(missing)}]"
    return re.sub(f"{letters}(?: ?{letters})*", lambda run: f"[{_script(run[0])}: {NO_FONT}]", text)


@lru_cache(maxsize=1024)
def _not_in_any_font(characters: frozenset[str]) -> str:
    """Those that cannot be drawn. A font that can draw some of the others joins FAMILIES."""
    missing = set(characters)
    upright = (font for font in font_manager.fontManager.ttflist if font.style == "normal")
    # In order: the fonts in use, sans-serif ones, the rest. Last Resort draws only boxes.
    installed = sorted(
        (font for font in upright if "Last Resort" not in font.name and font.weight in (400, 500)),
        key=lambda font: (font.name not in FAMILIES, "Sans" not in font.name, font.name),
    )
    for font in installed:
        try:
            has = font_manager.get_font(font.fname).get_char_index
        except (OSError, RuntimeError):  # removed or damaged since matplotlib listed it
            continue
        if found := {character for character in missing if has(ord(character))}:
            missing -= found
            if font.name not in FAMILIES:
                FAMILIES.append(font.name)
                logging.getLogger("matplotlib.font_manager").addFilter(_is_not_about_weight)
        if not missing:
            break
    return "".join(missing)


def _is_not_about_weight(record: logging.LogRecord) -> bool:
    """A font for Chinese seldom has a bold face, and matplotlib would say so under every chart."""
    return "find font weight" not in str(record.msg)


def _script(run: str) -> str:
    if not run[0].isalpha():
        return "symbol"
    script = unicodedata.name(run[0], "text").split()[0].title()
    return {"Cjk": "Chinese", "Hiragana": "Japanese", "Katakana": "Japanese"}.get(script, script)
