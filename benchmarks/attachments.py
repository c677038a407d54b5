"""Keys while a large file is read, and a room of 2,000 images beside the same room without them.

python -m benchmarks.attachments
"""

import base64
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from PIL import Image

from benchmarks import windows as keys
from benchmarks.figures import p95
from benchmarks.terminal import Showing, TimedTerminal
from tests.support.attachments import saved
from tests.support.documents import pdf
from tests.support.stub_server import StubServer

IMAGES, PAGES, ROUNDS = 2000, 20, 3
SIDEROOM = [sys.executable, "-m", "sideroom"]


def write_large_files(folder):
    noise = Image.effect_noise((1008, 756), 60).resize((4032, 3024))
    Image.merge("RGB", [noise, noise.rotate(180), noise]).save(folder / "photo.jpg", quality=92)
    page = "The north road floods in spring.\n" * 40
    (folder / "book.pdf").write_bytes(pdf(*[page] * 300))


def write_room(path, with_images):
    def rows(number):
        image = Image.effect_noise((8, 6), 80).resize((640, 480)).convert("RGB")
        data = [base64.b64encode(saved(image, "JPEG")).decode()] if with_images else []
        yield {"role": "user", "content": f"Look at {path.stem} {number}", "images": data}
        yield {"role": "assistant", "content": f"I see {number}."}

    path.write_text(json.dumps([row for number in range(IMAGES) for row in rows(number)]))


def opened(room, env):
    return TimedTerminal([*SIDEROOM, "open", room], 120, env)


def milliseconds(samples, statistic=statistics.median):
    return f"{statistic(samples) * 1000:,.0f} ms"


def reading(folder, env):
    for name in (None, "photo.jpg", "book.pdf"):
        echoes, seconds = [], []
        for _ in range(ROUNDS):
            room = os.urandom(4).hex()
            subprocess.run([*SIDEROOM, "new", room], env=env, check=True, capture_output=True)
            with opened(room, env) as app:
                app.first_seen([Showing("Write a message")])
                app.settle()
                app.time(keys.ANCHOR, Showing(keys.ANCHOR))
                began = app.send(keys.pasted(folder / name) if name else "")
                presses = keys.type_over(app, keys.LETTERS, 1.5)
                done = Showing(" tokens" if name else keys.LETTERS)
                taken, ended = keys.echoes_until(app, presses, done)
            echoes += taken
            seconds.append(ended - began)
        read = f", read in {milliseconds(seconds)}" if name else ""
        print(f"{name or 'idle'}: key echo p95 {milliseconds(echoes, p95)}{read}")


def paging(folder, env):
    for room in ("text", "images"):
        write_room(path := folder / f"{room}.json", room == "images")
        began = perf_counter()
        subprocess.run([*SIDEROOM, "import", path], env=env, check=True, capture_output=True)
        print(f"{room}: import {perf_counter() - began:.1f} s")
    launches, pages = {"text": [], "images": []}, {"text": [], "images": []}
    for room in [*launches] * ROUNDS:
        shutil.rmtree(folder / "desk", ignore_errors=True)  # or it opens where it was left
        with opened(room, env) as app:
            newest = Showing(f"I see {IMAGES - 1}.")
            launches[room].append(app.seconds_until(newest, app.started_at))
            for _ in range(PAGES):
                app.settle()
                pages[room].append(app.time(keys.PAGE_UP, Showing(without=app.text)))
    for room in launches:
        launch, page = milliseconds(launches[room]), milliseconds(pages[room], p95)
        print(f"{room}: launch {launch}, PageUp p95 {page}")


def main():
    with tempfile.TemporaryDirectory() as name, StubServer() as stub:
        folder = Path(name)
        (folder / "config.toml").write_text(stub.config(context_window=1_000_000))
        cleared = ("_API_KEY", "_BASE_URL", "_PROXY")
        env = {key: value for key, value in os.environ.items() if not key.upper().endswith(cleared)}
        env |= {"SIDEROOM_HOME": name, "OLLAMA_HOST": stub.url}
        write_large_files(folder)
        reading(folder, env)
        paging(folder, env)


if __name__ == "__main__":
    main()
