"""The test that a learner runs on their own assistant."""

from itertools import combinations

from memsim.diagnosis.self_test import SIGNS, script, verdict
from memsim.widgets.markup import Html, card, held, joined, paragraph, text
from memsim.widgets.view import View, choice


def self_test() -> View:
    """Messages to paste, boxes to tick, and the verdict. The boxes need no kernel or script."""
    sets = {f"The {one['pet']}": n for n, one in enumerate(script()["details"])}
    return View(_page, number=choice("Invented details", sets))


def _page(number: int) -> Html:
    details = script()["details"][number]
    parts: list[str] = []
    for chat, messages in enumerate(script()["chats"], 1):
        lines = (text(one.format(**details)) for one in messages)
        sent = joined(f'<div class="m-bubble m-user m-copy">{line}</div>' for line in lines)
        parts.append(card(f"Chat {chat}. Start a new chat, and send these one at a time.", sent))
    boxes = (
        f'<label><input type="checkbox" name="{key}"> {text(words.format(**details))}</label>'
        for key, words in {**script()["ticks"], "done": script()["done"]}.items()
    )
    parts.append(card("Now tick what it did in chat 3.", joined(boxes)))
    unrun = "The boxes work once this cell has been run. Until then, here is every possible result."
    parts.append(f'<p class="memsim-result"><i>{unrun}</i></p>')  # shown only without the CSS
    for key, (title, *advice) in script()["results"].items():
        shown = held(Html(f"<b>{text(title)}</b>") + paragraph("\n".join(advice)), part=key)
        parts.append(f'<div class="memsim-result memsim-if-{key}">{shown}</div>')
    return Html(f'<div class="memsim-test m-stack">{"".join(parts)}</div><style>{_rules()}</style>')


def _rules() -> str:
    """CSS that shows each result for the ticks that it explains. Without it, they all show."""
    done = ".memsim-test:has([name=done]:checked)"
    showing = [f"{done}:has([name=invented]:checked) .memsim-if-invented"]
    for ticked in (some for n in range(len(SIGNS) + 1) for some in combinations(SIGNS, n)):
        states = {sign: ":checked" if sign in ticked else ":not(:checked)" for sign in SIGNS}
        pattern = "".join(f":has([name={sign}]{state})" for sign, state in states.items())
        showing += [f"{done}{pattern} .memsim-if-{name}" for name in verdict(ticked)]
    return f".memsim-result{{display:none}}{','.join(showing)}{{display:block}}"
