"""Knowing where you are: the model, the date and the way to the newest row."""

from tests.support.transcript import Rows, row, settle, showing


async def test_a_reply_names_its_model_when_that_changes():
    models = ["opus", "opus", "gpt", "gpt", "opus"]
    replies = [row(2 * at + 1, model=model) for at, model in enumerate(models)]
    async with showing(
        Rows(range(10), replies + [row(2 * at, role="user") for at in range(5)]), size=(80, 40)
    ) as (app, *_):
        labels = [line for line in app.lines() if line.startswith("Assistant")]
    assert [line.partition(" · ")[2] for line in labels] == ["opus", "", "gpt", "", "opus"]


async def test_the_cursor_shows_a_replys_cost():
    async with showing(Rows.of(row(0, cost=0.0123, estimated=True))) as (app, transcript, pilot):
        transcript.focus()
        await settle(pilot)
        assert "$0.0123 (estimated)" in app.text()


async def test_scrolling_back_keeps_the_date_and_the_way_to_the_end_in_view():
    long = "\n\n".join(f"line {number}" for number in range(40))
    rows = Rows.of(row(0, long, at="2025-02-19T10:00"), row(1, long, at="2026-11-11T10:00"))
    async with showing(rows, end_key="end") as (app, transcript, pilot):
        assert "newest" not in app.text()
        transcript.page_up()
        assert app.lines()[0].endswith("Wed 11 Nov 2026")
        transcript.scroll_lines(-80)
        assert app.lines()[0].endswith("Wed 19 Feb 2025")
        await transcript.go_to_start()
        assert "Wednesday, 19 February 2025 ─" in app.lines()[0]
        await pilot.click(offset=app.spot("↓ newest  end"))
        assert transcript.following
