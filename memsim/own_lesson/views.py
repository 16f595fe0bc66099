"""The views of a lesson on the user's own chat. A question is given by its position, from 0."""

from functools import lru_cache

from memsim.analysis.answer_fate import fate_of_answer
from memsim.analysis.fate import Fate
from memsim.charts.cost import cost_chart
from memsim.charts.style import Picture
from memsim.own_lesson.study import Study
from memsim.widgets.answer_cards import answer_cards
from memsim.widgets.markup import SIGNS, Html, card, excerpt, fold, joined, lead, quiet, text, unit
from memsim.widgets.request import explained, side_by_side
from memsim.widgets.talk import bubbles
from memsim.widgets.view import View, choice, slider

MOST_ROWS = 15  # questions in a table, before the rest are folded


def the_chat(study: Study) -> Html:
    """The first turn, with the whole chat one click away."""
    chat = study.chat
    opening = [
        bubbles.bubble(excerpt(m.shown, [], 400), m.role == "user")
        for m in chat.turns[0].messages[:2]
    ]
    more = bubbles.gap(f"{len(chat.turns) - 1:,} more turns")
    folded = fold("Read the whole chat", bubbles.whole_chat(chat))
    return card("", joined([*opening, more, folded]))


def the_questions(study: Study) -> Html:
    """Each test question, its answer, and the turns on which that is given."""
    rows = []
    for number, probe in enumerate(study.probes):
        turns = [
            str(n or "before 1") for n in dict.fromkeys(map(study.chat.turn_of, probe.evidence))
        ]
        old = f" <small>(at first {text(probe.outdated[0])})</small>" if probe.outdated else ""
        answer = text(probe.answers[0], 200) if probe.answers else ""
        said = ", ".join(turns[:4]) + ", …" * (len(turns) > 4)
        rows.append(f"<tr><td>{text(study.numbered(number))}<td>{answer}{old}<td>{said}")
    return Html(_table("<tr><th>Test question<th>Its answer<th>Said on turn", rows))


def cost(study: Study) -> Picture:
    return cost_chart(study.full)


def window(study: Study, question: int) -> View:
    """The chat's own requests, and then the test question's. It opens where the answer is lost."""
    run = study.runs["window"]
    probe = study.probes[question]
    last = len(study.chat.turns)

    def draw(turn: int) -> Html:
        request = run.request(turn) if turn <= last else run.ask(probe.question)
        asked = study.chat.length_after(turn - 1)
        said = {place for place in probe.evidence if place <= asked}
        sent = said & {asked, *(entry.place for entry in request.entries)}
        if not said:
            fate = Fate("", "The answer has not been given yet.")
        elif sent:
            fate = Fate("yes", "The answer is in the request.")
        else:
            fate = Fate("no", "The answer is on the screen, but not in the request.")
        focus = [*sorted(said)[:1], *sorted(said)[-1:], *sorted(sent)[:1]]
        opening = lead(fate.sentence, fate.sent)
        return side_by_side(request, focus=focus, words=probe.answers, opening=opening)

    start = study.turn_lost("window", question) or last + 1
    return View(draw, turn=slider("Turn", start, 1, last + 1))


def summary(study: Study, question: int) -> View | Html:
    """The test question, asked just after each summary. It opens where the answer is dropped."""
    run = study.runs["summary"]
    generations = run.state("summary").generations
    if len(generations) < 2:
        return at_the_end(study, "summary", question)

    def draw(number: int) -> Html:
        is_last = number == len(generations)
        turn = len(study.chat.turns) if is_last else generations[number - 1].turn
        return _asked_after(study, "summary", question, turn)

    start = study.results["summary"][question].causes[-1].generation or len(generations)
    return View(draw, number=slider("Summary", start, 1, len(generations)))


def at_the_end(study: Study, memory: str, question: int) -> Html:
    """What one memory sends with a test question."""
    return _asked_after(study, memory, question, len(study.chat.turns))


def any_question(study: Study, memory: str, question: int) -> View:
    """The same, with a menu of the questions."""
    menu = choice("Question", _menu(study), question)
    return View(lambda question: at_the_end(study, memory, question), question=menu)


def scoreboard(study: Study) -> Html:
    """A row for each question and a column for each memory, over what each costs."""
    header = "<tr><th>Is the answer sent?"
    for name, run in study.runs.items():
        writer = "rules" if run.by_rules else "a model"
        header += f"<th>{name.capitalize()}"
        header += f"<br><small>by {writer}</small>" if name in ("summary", "facts") else ""
    rows = []
    signs = set()
    for number in range(len(study.probes)):
        row = f"<tr><td>{text(study.numbered(number))}"
        for name, results in study.results.items():
            fate = fate_of_answer(results[number], by_a_model=not study.runs[name].by_rules)
            row += f'<td><b class="m-{fate.sent}">{SIGNS[fate.sent]}</b>'
            signs.add(fate.sentence if fate.sent == "partly" else "")
        rows.append(row)
    sent = "".join(f"<th>{study.answers_sent(name)}" for name in study.runs)
    costs = "".join(f"<th>{study.cost(name):,}" for name in study.runs)
    counted = unit(study.full)
    header += f"<tr class='m-total'><th>Answers sent, of {len(rows)}{sent}"
    header += f"<tr class='m-total'><th>Cost in {counted}{costs}"
    notes = [f"{SIGNS['partly']} {sentence}" for sentence in sorted(filter(None, signs))]
    notes.append(
        f"The cost is all the {counted} in the requests, plus those that were read and written to "
        f"make summaries and facts. Sending the whole chat every time costs {study.cost('full'):,}."
    )
    return Html(_table(header, rows, "m-scores") + "".join(map(quiet, notes)))


def scoreboard_by_budget(study: Study) -> View:
    """For a study whose summaries and facts are by rules, which can be run at any budget."""

    @lru_cache(maxsize=32)
    def draw(budget: int) -> Html:
        return scoreboard(Study(study.chat, budget, study.tokenizer))

    whole = max(study.full.ask(probe.question).size for probe in study.probes)
    step = 10 ** (len(str(whole)) - 2)
    most = whole + step - (whole - study.budget) % step
    return View(draw, budget=slider("Budget", study.budget, study.budget, most, step, live=False))


def four_cards(study: Study, question: int) -> View:
    """Any one question, put to all four memories."""
    runs = list(study.runs.values())
    menu = choice("Question", _menu(study), question)
    return View(lambda question: answer_cards(runs, study.probes[question]), question=menu)


def _asked_after(study: Study, memory: str, question: int, turn: int) -> Html:
    run = study.runs[memory]
    found = run.explain(study.probes[question], turn=turn)
    return explained(found, writer="rules" if run.by_rules else "a model")


def _menu(study: Study) -> dict[str, int]:
    return {study.numbered(number): number for number in range(len(study.probes))}


def _table(header: str, rows: list[str], kind: str = "") -> str:
    def table(rows: list[str]) -> str:
        return f'<table class="m-table {kind}">{header}{"".join(rows)}</table>'

    if len(rows) <= MOST_ROWS:
        return table(rows)
    rest = f"{len(rows) - MOST_ROWS} more questions"
    return table(rows[:MOST_ROWS]) + fold(rest, table(rows[MOST_ROWS:]), "questions")
