"""Builds the wheel, installs it outside the checkout, and does the main job with it.

Given the path of an installed `sideroom`, it checks that one instead.
"""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.stub_server import StubServer
from tests.support.terminal import Terminal

ROOT = Path(__file__).parent.parent


def install(folder):
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True, capture_output=True
    )
    venv.create(folder / "venv", with_pip=True)
    pip = [folder / "venv/bin/pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "-c", ROOT / "constraints.txt", *folder.glob("*.whl")], check=True)
    return folder / "venv/bin/sideroom"


def main_job(sideroom, home):
    with StubServer() as stub:
        (home / "config.toml").write_text(stub.config())
        stub.script("It floods in spring.")
        env = {"PATH": os.defpath, "HOME": str(home), "SIDEROOM_HOME": str(home)}
        options = {"cwd": home, "env": env | {"OLLAMA_HOST": stub.url, "LANG": "C.UTF-8"}}
        steps = [
            ("", "Sample room"),
            ("\x14North?\r", "It floods in spring."),
            ("\x12Go south.\r", "1 relayed"),
            ("\x1b[19~", "Relay from North? · 8 messages (2 own, 6 borrowed)"),
            ("\x06south\r", "Record"),
            ("\x0c", "ROOMS"),
            ("\x1bOP", "never ends"),
        ]
        with Terminal([sideroom], **options) as terminal:
            for keys, result in steps:
                terminal.send(keys)
                terminal.sees(result)
            terminal.send("\x11")
            assert terminal.ends() == 0

        def run(*arguments):
            return subprocess.check_output([sideroom, *arguments], text=True, **options)

        room = json.loads(run("list", "--json").splitlines()[0])["id"]
        assert "Go south." in run("export", room, "--format", "html")
        run("export", room, "--segment", "record", "-o", "room.jsonl")
        assert json.loads(run("import", "room.jsonl", "--json"))["relays"] == 2
        options["env"]["LANG"] = "ko_KR.UTF-8"
        assert "메시지" in run("list")


if __name__ == "__main__":
    with TemporaryDirectory() as installed, TemporaryDirectory() as home:
        main_job(sys.argv[1] if sys.argv[1:] else install(Path(installed)), Path(home))
    print("The installed package does the main job.")
