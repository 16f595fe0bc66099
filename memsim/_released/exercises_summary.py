"""What the summary lesson asks the learner to predict. Its figures are read from the recording."""

from memsim._released import models_recorded
from memsim._released.charts_survival import followed
from memsim._released.widgets_summary import FOLLOWED
from memsim.models import recorded
from memsim.widgets.predict import Question

WHICH_LASTS = Question(
    "generation 2 of Riya's summary has her sister's name, Meghna, and a booking number, GX48213. "
    "Which will generation 10 have?",
    "Only the name",
    "The number is copied faithfully while the trip lies ahead. In generation 5 Riya is back from "
    "Goa, and it goes. No later generation reads the message that had it. Drag the slider, and "
    "then choose another **Detail**, such as the sister.",
    ["Both", "Only the name", "Only the number", "Neither"],
)


def copy_of_a_copy() -> Question:
    table = models_recorded.details()
    real = followed(table[~table["control"]], FOLLOWED).query(f"age == {FOLLOWED}")
    kept = real.groupby("writer")["kept"].mean().map("{:.0%}".format)
    return Question(
        "as a control, the model rewrote its first summary "
        f"{len(models_recorded.control('riya')) - 1} "
        "times with no new text, like copying a copy. How many of its details did that lose?",
        "None",
        "**On the right,** the dotted lines stay flat. Some of the same details go when new turns "
        "arrive. Nearly all of these rewrites were exact copies, so they prove little. The "
        "current lesson 4 has a control in which each one is reworded.\n\n"
        f"**On the left,** after {FOLLOWED} generations, “needs” keeps "
        f"{kept['needs, 150 words']} in 150 words and {kept['needs, 60 words']} in 60. “story” "
        f"keeps {kept['story, 150 words']} and {kept['story, 60 words']}. "
        "Both choices matter, and here the size matters more.",
        ["None", "About a quarter", "About half", "Nearly all"],
    )


def goes_first() -> Question:
    answers = recorded.answers().query("memory == 'model_summary'")
    right = (answers["mark"] == "right").groupby(answers["kind"])
    found = {kind: f"{marks.sum()} of {len(marks)}" for kind, marks in right}
    matched = int(answers[answers["kind"] == "gist"]["recall"].sum())
    return Question(
        "it is often said that a summary keeps the gist (what happened, and why) and loses names "
        "and numbers. "
        "Asked for what the assistant needs, in 150 words, which did it lose fastest?",
        "The gist",
        "That is so for these few probes, but they are not alike. On matched episodes, marked by "
        "meaning, the gist and the numbers ended level: the current lesson 4 has that test. "
        "The model keeps a **profile** of the user, with their preferences and their people. "
        "It drops **finished business**, story and numbers alike. Choose “story” or 60 words, and "
        "the numbers end about as low as the gist, or lower.\n\n"
        "Matching words marks a reworded gist down, so the model was also asked every probe from "
        "its last summary, and its answers were model-labelled by meaning. That lifts the gist "
        f"from {matched} to only {found['gist']}, against {found['number']} numbers, "
        f"{found['name']} names and {found['preference']} preferences.",
        ["Names", "Numbers", "The gist"],
    )
