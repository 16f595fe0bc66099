"""The lessons as a site for any static host or a stick. Each page is one file, with no network."""

import base64
import os
import tomllib
from argparse import Namespace
from collections.abc import Container
from pathlib import Path
from typing import Any

from memsim.commands.lessons import lesson_files
from memsim.commands.output import note, one_line
from memsim.site.lesson import HERE, TEMPLATES, Lesson
from memsim.support.errors import MemsimError
from memsim.support.paths import bundled, write_whole

MARK = '<meta content="memsim" name="generator"/>'  # only a page that has it is ever replaced


def export(options: Namespace) -> None:
    folder = Path(options.folder).expanduser().resolve()
    own = [Path(file).expanduser().resolve() for file in options.own or ()]
    lessons = [Lesson(file) for file in dict.fromkeys([*lesson_files(), *own])]
    taken = ["index.html", "notebooks.html"]
    for lesson in lessons:
        if lesson.page.casefold() in taken:
            raise MemsimError(f"The site has a page {lesson.page} already. Rename {lesson.file}.")
        taken.append(lesson.page.casefold())
    pages = {lesson.file.name: lesson.page for lesson in lessons}
    for name in ["index.html", "notebooks.html", *pages.values()]:
        if (folder / name).exists() and MARK.encode() not in (folder / name).read_bytes():
            raise MemsimError(f"{folder / name} is not from an export. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)  # if this must fail, let it be before the long wait

    source = os.environ.get("MEMSIM_DOWNLOAD_URL")
    site = {
        "index.html": index(lessons, own),
        "notebooks.html": _page("notebooks.html", source=source),
    }
    for place, lesson in enumerate(lessons):
        note(f"drawing {place + 1} of {len(lessons)}: {lesson.title}")
        lesson.run(pages)
        site[lesson.page] = _page("lesson.html", lesson=lesson)
    for name, page in site.items():
        write_whole(folder / name, page)
    size = sum(map(len, site.values())) / 1e6
    print(one_line(f"Wrote {len(site)} pages, {size:.1f} MB. Open {folder / 'index.html'}"))


def index(lessons: list[Lesson], added: Container[Path] = ()) -> bytes:
    """The opening page. A symptom names its lessons by the numbers that begin their files."""
    symptoms = tomllib.loads((HERE / "symptoms.toml").read_text(encoding="utf-8"))["symptom"]
    own = [one for one in lessons if one.file in added]
    numbered = {
        one.file.stem.partition("_")[0]: one
        for one in lessons
        if one.page[0].isdigit() and one not in own
    }
    idea = base64.b64encode((bundled("docs") / "idea.png").read_bytes()).decode()
    listed = {"lessons": lessons, "numbered": numbered, "own": own}
    return _page("index.html", symptoms=symptoms, idea=idea, **listed)


def _page(template: str, **values: Any) -> bytes:
    return TEMPLATES.get_template(template).render(mark=MARK, **values).encode("utf-8")
