"""A lesson on the user's own chat, which `memsim lesson` writes as a notebook.

`budget.py` finds a budget at which things are lost, `study.py` runs the four memories at it, and
`examples.py` picks the questions to show. `notebook.py` fills lesson.jinja with the results. The
notebook then uses `study.py`, `views.py` and, if a model wrote anything, `written.py`.
"""
