"""The lessons as a site for any static host or a stick. Each page is one file, with no network."""

import base64
import os
import tomllib
from argparse import Namespace
from collections.abc import Container
from functools import partial
from pathlib import Path
from typing import Any

from memsim.commands import download
from memsim.commands.lessons import lesson_files
from memsim.commands.output import note, one_line
from memsim.site import played
from memsim.site.frames import packed
from memsim.site.lesson import HERE, TEMPLATES, Lesson
from memsim.site.markdown import doc_to_html
from memsim.support.errors import MemsimError
from memsim.support.paths import bundled, write_whole
from memsim.widgets.assets import STYLE
from memsim.widgets.talk import Talk

MARK = '<meta content="memsim" name="generator"/>'  # only a page that has it is ever replaced


def export(options: Namespace) -> None:
    folder = Path(options.folder).expanduser().resolve()
    own = [Path(file).expanduser().resolve() for file in options.own or ()]
    lessons = [Lesson(file) for file in dict.fromkeys([*lesson_files(), *own])]
    docs = {f"doc-{file.stem}.html": file for file in sorted(bundled("docs").glob("*.md"))}
    taken = ["index.html", "notebooks.html", *docs]
    for lesson in lessons:
        if lesson.page.casefold() in taken:
            raise MemsimError(f"The site has a page {lesson.page} already. Rename {lesson.file}.")
        taken.append(lesson.page.casefold())
    pages = {file.name: page for page, file in docs.items()}
    pages |= {lesson.file.name: lesson.page for lesson in lessons}
    for name in ["index.html", "notebooks.html", download.NAME, *pages.values()]:
        if (folder / name).exists() and MARK.encode() not in (folder / name).read_bytes():
            raise MemsimError(f"{folder / name} is not from an export. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)  # if this must fail, let it be before the long wait

    page = partial(_page, pages=pages)
    source = os.environ.get("MEMSIM_DOWNLOAD_URL") or download.NAME
    site = {
        "index.html": page("index.html", **_opening(lessons, own)),
        "notebooks.html": page("notebooks.html", source=source),
    }
    for name, file in docs.items():
        text = file.read_text(encoding="utf-8")
        title = text.partition("\n")[0].removeprefix("# ")
        site[name] = page("doc.html", title=title, body=doc_to_html(text, pages))
    course = [lesson for lesson in lessons if lesson.in_course]
    for place, lesson in enumerate(lessons):
        note(f"drawing {place + 1} of {len(lessons)}: {lesson.title}")
        lesson.run(pages)
        around = {"course": course, "following": _following(lesson, lessons)}
        site[lesson.page] = page("lesson.html", lesson=lesson, views=lesson.views, **around)
    files = {**site, download.NAME: download.as_a_zip(MARK.encode())}
    for name, content in files.items():
        write_whole(folder / name, content)
    size = sum(map(len, files.values())) / 1e6
    print(one_line(f"Wrote {len(site)} pages, {size:.1f} MB. Open {folder / 'index.html'}"))


def _following(lesson: Lesson, lessons: list[Lesson]) -> Lesson | None:
    """The next in the course. From a side trip after it, that is the next one on the site."""
    later = [one for one in lessons[lessons.index(lesson) + 1 :] if not one.needs_notebook]
    return next((one for one in later if one.in_course), next(iter(later), None))


def _opening(lessons: list[Lesson], added: Container[Path]) -> dict[str, Any]:
    """For the opening page. A symptom names its lessons by the numbers that begin their files."""
    symptoms = tomllib.loads((HERE / "symptoms.toml").read_text(encoding="utf-8"))["symptom"]
    own = [one for one in lessons if one.file in added]
    numbered = {
        one.file.stem.partition("_")[0]: one
        for one in lessons
        if one.page[0].isdigit() and one not in own
    }
    idea = base64.b64encode((bundled("docs") / "idea.png").read_bytes()).decode()
    chat = played.tour(Talk())
    listed = {"lessons": lessons, "numbered": numbered, "own": own}
    return {
        "symptoms": symptoms,
        "idea": idea,
        "chat": chat,
        "views": [packed(chat.drawn)],
        **listed,
    }


def _page(template: str, **values: Any) -> bytes:
    return TEMPLATES.get_template(template).render(mark=MARK, style=STYLE, **values).encode("utf-8")
