"""The test that a learner runs on their own assistant."""

from itertools import combinations

from memsim.charts.style import WARNING, look
from memsim.diagnosis.self_test import SIGNS, script, verdict
from memsim.widgets.markup import Html, card, text
from memsim.widgets.view import View, choice


def self_test() -> View:
    """Messages to paste, boxes to tick, and the verdict. The boxes need no kernel or script."""
    sets = {f"The {one['pet']}": n for n, one in enumerate(script()["details"])}
    return View(_page, number=choice("Invented details", sets))


def _page(number: int) -> Html:
    details = script()["details"][number]
    parts = []
    style = "user-select:all;border:1px solid #88888866;margin:3px 0;padding:2px 8px"
    for chat, messages in enumerate(script()["chats"], 1):
        parts.append(f"<b>Chat {chat}.</b> Start a new chat, and send these one at a time.")
        parts += [f'<div style="{style}">{text(one.format(**details))}</div>' for one in messages]
    parts.append("<b>Now tick what it did in chat 3.</b>")
    for key, words in {**script()["ticks"], "done": script()["done"]}.items():
        box = f'<input type="checkbox" name="{key}"> {text(words.format(**details))}'
        parts.append(f'<label style="display:block;margin:4px 0">{box}</label>')
    unrun = "The boxes work once this cell has been run. Until then, here is every possible result."
    parts.append(f'<p class="memsim-result"><i>{unrun}</i></p>')  # shown only without the CSS
    for key, (title, *advice) in script()["results"].items():
        colour = WARNING if key == "invented" else look(key).colour
        shown = card(title, "\n".join(advice), colour)
        parts.append(f'<div class="memsim-result memsim-if-{key}">{shown}</div>')
    return Html(f'<div class="memsim-test">{"".join(parts)}</div><style>{_rules()}</style>')


def _rules() -> str:
    """CSS that shows each result for the ticks that it explains. Without it, they all show."""
    done = ".memsim-test:has([name=done]:checked)"
    showing = [f"{done}:has([name=invented]:checked) .memsim-if-invented"]
    for ticked in (some for n in range(len(SIGNS) + 1) for some in combinations(SIGNS, n)):
        states = {sign: ":checked" if sign in ticked else ":not(:checked)" for sign in SIGNS}
        pattern = "".join(f":has([name={sign}]{state})" for sign, state in states.items())
        showing += [f"{done}{pattern} .memsim-if-{name}" for name in verdict(ticked)]
    return f".memsim-result{{display:none}}{','.join(showing)}{{display:block}}"
