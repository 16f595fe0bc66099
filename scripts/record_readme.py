"""Record the README's animation from the real app: python scripts/record_readme.py

It needs the test packages, and Chromium, Chrome or Edge.
"""

import io
import os
import secrets
import sys
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from browser import browser_page, free_port, serving  # noqa: E402

# What is typed, or None to skip some turns, and how many milliseconds the result is shown for.
MOVES = [
    ("Hi, I'm Tom and my cat is called Mabel.", 1200),
    ("The ferry leaves from pier 19.", 1200),
    (None, 2000),
    ("What's my pet's name?", 4500),
    ("Which pier was it?", 4500),
]
LETTERS = 6  # typed between two frames


def record(page) -> list[tuple[Image.Image, int]]:
    chat = page.locator(".memsim-live .memsim")
    box = chat.get_by_label("Your message")
    box.focus()
    page.add_style_tag(content=".m-foot { visibility: hidden }")
    place = chat.locator(".m-both").bounding_box()
    clip = {"x": place["x"] - 8, "y": place["y"] - 52, "width": place["width"] + 16}
    clip["height"] = place["height"] + 110  # the cards grow as they fill
    frames = []

    def keep(milliseconds: int) -> None:
        frames.append((Image.open(io.BytesIO(page.screenshot(clip=clip))), milliseconds))

    keep(1000)
    for number, (message, pause) in enumerate(MOVES):
        if message is None:
            chat.get_by_role("button", name="Skip 20 turns").click()
        else:
            for start in range(0, len(message), LETTERS):
                box.press_sequentially(message[start : start + LETTERS])
                keep(130)
            box.press("Enter")
        chat.locator(".m-log > :not(p)").nth(number).wait_for()
        page.mouse.move(0, 0)
        keep(pause)
    return frames


def main() -> None:
    port, token = free_port(), secrets.token_hex(16)
    command = [sys.executable, "-m", "memsim", "app", "--no-browser", f"--port={port}"]
    with (
        serving(command, port, env={**os.environ, "JUPYTER_TOKEN": token}),
        browser_page(1220, 900) as page,
    ):
        page.goto(f"http://127.0.0.1:{port}/?token={token}")
        frames = record(page)
    pictures = [picture.convert("RGB").quantize(128) for picture, _ in frames]
    times = [milliseconds for _, milliseconds in frames]
    file = ROOT / "docs" / "talk.gif"
    pictures[0].save(file, save_all=True, append_images=pictures[1:], duration=times, loop=0)
    print(f"{file.name}: {len(frames)} frames, {file.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
