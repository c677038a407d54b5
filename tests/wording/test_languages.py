"""Choosing a language, and what stays English in it."""

from datetime import date

import pytest

from sideroom.core.domain.errors import AttachmentError
from sideroom.core.domain.phrases import in_sequence, phrase
from sideroom.wording import amounts, dates, languages
from sideroom.wording.translation import in_english, tr, translated

FRENCH = """
msgid ""
msgstr "Language: fr\\nContent-Type: text/plain; charset=utf-8\\n"
"Plural-Forms: nplurals=2; plural=(n > 1);\\n"

msgid "{n:,} branch"
msgid_plural "{n:,} branches"
msgstr[0] "{n:,} rameau"
msgstr[1] "{n:,} rameaux"
"""


@pytest.mark.parametrize(
    ("setting", "environment", "language"),
    [
        (None, {}, "en"),
        (None, {"LANG": "ko_KR.UTF-8"}, "ko"),
        (None, {"LANG": "kok_IN"}, "en"),
        (None, {"LANG": "ko_KR.UTF-8", "LC_MESSAGES": "en_GB.UTF-8"}, "en"),
        (None, {"LC_MESSAGES": "en_GB.UTF-8", "LC_ALL": "ko_KR.eucKR"}, "ko"),
        (None, {"LANG": "en_US.UTF-8", "LANGUAGE": "de:ko:en"}, "ko"),
        (None, {"LANG": "ko_KR.UTF-8", "LANGUAGE": "en:ko"}, "en"),
        (None, {"LC_ALL": "C", "LANGUAGE": "ko"}, "en"),
        ("en", {"LANG": "ko_KR.UTF-8"}, "en"),
        ("KO-kr", {"LC_ALL": "C"}, "ko"),
    ],
)
def test_the_setting_decides_and_then_the_locale(setting, environment, language, monkeypatch):
    monkeypatch.setattr(languages, "_of_system", lambda: "")
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, environment.get(name, ""))
    assert languages.chosen_by(setting) == language


def test_an_error_is_english_until_it_is_shown():
    error = AttachmentError("{Open}.txt", phrase("it is over the limit of {limit} MB", limit=5))
    languages.use("ko")
    assert str(error) == "Cannot attach “{Open}.txt”: it is over the limit of 5 MB."
    assert translated(error) == "“{Open}.txt” 첨부에 실패했습니다. 5MB 한도를 넘습니다."
    with in_english():
        assert translated(error) == str(error)


def test_a_text_that_is_no_phrase_is_never_looked_up():
    languages.use("ko")
    assert translated(in_sequence(" ", ["Open", phrase("Open")])) == "Open 열기"
    assert translated(in_sequence(" ", [])) == ""


def test_dates_and_counts_come_from_the_catalogue():
    languages.use("ko")
    assert dates.day_name(date(2026, 11, 9)) == "2026년 11월 9일 월요일"
    assert dates.short_day_name(date(2026, 12, 6)) == "2026년 12월 6일 (일)"
    assert amounts.messages(12_355) == "메시지 12,355개"


def test_a_third_language_is_one_file(tmp_path, monkeypatch):
    monkeypatch.setattr(languages, "LOCALES", tmp_path)
    (tmp_path / "fr.po").write_text(FRENCH, "utf-8")
    assert list(map(languages.own_name, languages.available())) == ["English", "français"]
    languages.use(languages.chosen_by("fr_CA"))
    assert (amounts.branches(0), amounts.branches(2)) == ("0 rameau", "2 rameaux")
    assert tr("Open") == "Open"


@pytest.mark.parametrize("length", [0, 4, 60])
def test_a_compiled_catalogue_that_was_cut_off_is_made_again(length, tmp_path):
    (source := tmp_path / "fr.po").write_text(FRENCH, "utf-8")
    whole = languages._compiled(source)
    (kept,) = tmp_path.glob("__pycache__/*")
    kept.write_bytes(whole[:length])
    assert languages._catalogue(source).ngettext("{n:,} branch", "", 2) == "{n:,} rameaux"
    assert len(kept.read_bytes()) == len(whole)
