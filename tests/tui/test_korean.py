"""The app in Korean."""

from sideroom.wording import languages
from tests.support.turns import held_back
from tests.support.window import compacted_room, window


async def test_the_language_changes_at_once_and_the_draft_and_the_place_stay(core, stub, home):
    async with window(core, await compacted_room(core)) as app:
        await app.type("쓰던 글", "pageup", "pageup")
        place = app.app.main.transcript.position
        await app.press("ctrl+p", *"언어", "enter", *"한국", "enter")
        await app.sees("메시지 321개", "어시스턴트", "도움말")
        assert "Assistant" not in app.text
        assert (app.draft, app.app.main.transcript.position) == ("쓰던 글", place)
        assert 'language = "ko"' in (home / "config.toml").read_text()

        await app.press("ctrl+l", "ctrl+p", *"language", "enter", *"시스템", "enter")
        await app.sees("321 messages", "Assistant", "쓰던 글")
        assert "language" not in (home / "config.toml").read_text()


async def test_the_palette_finds_an_action_by_either_name_in_either_language(core, stub):
    room = await compacted_room(core)
    for language, title in [("ko", "방송 시작"), ("en", "Go On Air")]:
        languages.use(language)
        async with window(core, room) as app:
            for typed in ("방송", "on air"):
                await app.press("ctrl+p", *typed)
                await app.sees(f"▌{title}")
                await app.press("escape")


async def test_a_newcomer_gets_a_korean_sample_and_titles_are_stored_in_english(core, stub):
    languages.use("ko")
    async with window(core) as app:
        await app.sees("예시 방: 제주 여행", "이 방은 예시이고")
        await app.press("ctrl+t")
        await app.sees("새 분기")
        assert (await core.conversations.describe(app.here)).title == "New branch"


async def test_the_context_for_another_assistant_is_english(core, stub):
    languages.use("ko")
    async with window(core, await compacted_room(core)) as app:
        await app.press("tab", "v")
        await app.sees("복사했습니다")
        assert "## Assistant · " in app.app.clipboard
        assert not any("가" <= each <= "힣" for each in app.app.clipboard)


async def test_the_wider_hints_never_push_stop_out_of_the_footer(core, stub):
    languages.use("ko")
    stub.script(reply := held_back("답"))
    async with window(core, await compacted_room(core), size=(80, 24)) as app:
        await app.press("ctrl+t", *"질문", "enter")
        await app.sees("esc 멈추기")
        reply.resume.set()
        await app.rests()
        await app.press("tab", "e")
        await app.sees("esc 수정 취소")
