"""`--attach`"""

import hashlib

from tests.support.attachments import image_bytes, picture, stored_files
from tests.support.stub_server import prompt_text


def test_say_edit_and_try_take_attachments(sh, stub, tmp_path):
    (shot := tmp_path / "스크린샷 [1].png").write_bytes(data := picture())
    (notes := tmp_path / "notes.txt").write_text("North road")
    sh("new", "R")
    assert sh("say", "R", "", "--attach", shot, "--attach", shot).out == "OK\n"
    (named,) = sh.json("export", "R")[0]["attachments"]
    expected = {"name": shot.name, "media_type": "image/png", "size": len(data)}
    assert named.items() >= (expected | {"sha256": hashlib.sha256(data).hexdigest()}).items()
    for command in ("edit", "try"):
        sh(command, "R", "And this", "--attach", notes)
        assert len(image_bytes(stub.requests[-1])) == 1
        assert "North road" in prompt_text(stub.requests[-1])
    assert str(tmp_path) not in str(stub.requests)


def test_one_file_that_cannot_be_attached_sends_and_keeps_nothing(sh, home, stub, tmp_path):
    (shot := tmp_path / "shot.png").write_bytes(picture())
    sh("new", "R")
    refused = sh("say", "R", "Look", "--attach", shot, "--attach", tmp_path / "gone.pdf")
    assert refused.err == "sideroom: Cannot attach “gone.pdf”: there is no such file.\n"
    assert (stub.requests, stored_files(home), sh.json("show", "R")[0]["rows"]) == ([], set(), 0)
