"""The user's fonts, others for the scripts that they lack, and how much room words take in them."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

NO_FONT = "no font"
FAMILIES = ["DejaVu Sans"]  # matplotlib's own, and then each that a label has needed
_SAMPLE = "What is the title of my sister's first film, in 2019?"
_ROUNDING = 1.05  # letters are fitted to whole pixels, which can make a line a little longer


def chosen_fonts(families: Iterable[str]) -> tuple[str, ...]:
    """The installed fonts that these stand for. What "serif" means can change with the style."""
    return tuple(FontProperties(family=[family]).get_name() for family in families)


def use_fonts(artist: Artist, fonts: tuple[str, ...]) -> None:
    """Set all the artist's words in these fonts, with others for any letters that they lack."""
    families = list(dict.fromkeys([*fonts, *FAMILIES]))
    for words in artist.findobj(Text):
        words.set_fontfamily(families)


def widening(fonts: tuple[str, ...], weight: str | int) -> float:
    """How much longer a line is than in matplotlib's own font, for which the margins were set."""
    return max(1, width_of(_SAMPLE, 10, fonts, weight) / width_of(_SAMPLE, 10, (FAMILIES[0],)))


@lru_cache(maxsize=4096)
def width_of(
    words: str, size: float, fonts: tuple[str, ...], weight: str | int = "normal"
) -> float:
    """The inches that the longest line takes."""
    font = FontProperties(family=[*fonts, *FAMILIES], size=size, weight=weight)
    measure = text_to_path.get_text_width_height_descent
    lines = words.replace(r"\$", "$").split("\n")
    return float(max(measure(line, font, False)[0] for line in lines)) / 72 * _ROUNDING


def wrapped(
    words: str, inches: float, size: float, fonts: tuple[str, ...], weight: str | int = "normal"
) -> str:
    """The words, on as many lines as they need. Those that fit are left as they are."""
    if width_of(words, size, fonts, weight) <= inches:
        return words
    lines = [""]
    # Chinese and Japanese have no spaces, so a line can end after any of their characters.
    for word in re.findall(r"\s*(?:[\u3000-\u9fff]|[^\s\u3000-\u9fff]+)", words.replace("\n", " ")):
        if lines[-1] and width_of(lines[-1] + word, size, fonts, weight) > inches:
            lines.append(word.lstrip())
        else:
            lines[-1] += word
    return "\n".join(lines)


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
