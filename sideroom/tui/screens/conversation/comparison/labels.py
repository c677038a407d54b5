"""What a comparison says of its try, and of each column."""

from sideroom.core.domain.attachments import gist_of
from sideroom.core.domain.progress import Activity
from sideroom.core.domain.text import counted, one_line
from sideroom.core.domain.tokens import estimate
from sideroom.tui.input.actions import Action
from sideroom.tui.screens.conversation import notes
from sideroom.tui.screens.conversation.banner import Note
from sideroom.tui.state.comparison import Column, Comparison
from sideroom.tui.widgets.bar import MUTED, BarLine, Part
from sideroom.wording import tries as wording

ONE_LINE_HEADING = 76  # the narrowest column that has one
_BUTTONS = {
    Action.BACK: "← Back",
    Action.KEEP: "✓ Keep",
    Action.RELAY_REPLY: "⇪ Relay",
    Action.DISCARD: "✕ Discard all",
}


def header(comparison: Comparison) -> list[BarLine]:
    shown, source = comparison.shown, comparison.chosen.session.conversation.source
    question = Part(f" {one_line(gist_of(shown.question), 400)}", "bold")
    facts = [counted(len(comparison.columns), "branch", "branches")]
    facts += [f"{len(shown.discarded)} discarded"] if shown.discarded else []
    title = source.title if source else None
    facts.append("its source is gone" if title is None else f"from {one_line(title, 60)}")
    buttons = []
    for action, label in _BUTTONS.items():
        buttons += [Part(" "), Part(f"[{label}]", "$accent", action)]
    return [
        BarLine([Part(" ⑂ TRY ", "bold reverse $accent"), question]),
        BarLine([Part(" · ".join(facts), MUTED)], buttons),
    ]


def tab(column: Column) -> BarLine:
    reply, turns = column.result.reply, column.session.turns
    if column.is_busy and not (turns.question or turns.call_question):
        mark = "…"
    else:
        mark = "✓" if reply and not (reply.interrupted or column.is_busy) else "!"
    return BarLine([Part(f"{mark} {column.name}")])


def heading(column: Column, width: int, *, is_chosen: bool) -> list[BarLine]:
    time, tokens, cost = _figures(column)
    style = "" if is_chosen else MUTED
    name = f"▸ {column.name}" if is_chosen else column.name
    if width >= ONE_LINE_HEADING:
        figures = " · ".join(filter(None, [time, tokens, cost]))
        return [BarLine([Part(name, "bold")], [Part(f" {figures}", style)])]
    return [
        BarLine([Part(name, "bold")], [Part(f" {time}", style)]),
        BarLine([Part(tokens, style)], [Part(f" {cost}", style)]),
    ]


def _figures(column: Column) -> tuple[str, str, str]:
    """Time, tokens and cost: of the reply that is being written, or else the branch's totals."""
    turns, live, result = column.session.turns, column.session.live, column.result
    if column.is_busy:
        time = "…" if turns.seconds is None or turns.question else f"{turns.seconds:,.0f} s …"
        written = estimate(live.reasoning + live.content) if live else 0
        return time, wording.tokens_so_far(written) if written else "", ""
    time = "" if result.seconds is None else wording.duration(result.seconds)
    if spending := result.spending:
        return time, wording.tokens(spending), wording.short_cost(spending)
    return time, "", ""


def note(column: Column) -> Note | None:
    session, result = column.session, column.result
    if state := notes.for_state(session.conversation):
        return Note(state.text)
    if question := session.turns.question:
        return notes.for_question(question)
    if status := " · ".join(notes.work_of(session)):
        progress = session.turns.status
        is_compacting = progress and progress.activity is Activity.COMPACTING
        return Note(f"{wording.TOO_SMALL} {status}" if is_compacting else status)
    if column.report:
        return notes.for_report(column.report)
    if column.is_busy:
        return None
    if unsent := session.drafts.current.text:
        return Note(f"Not sent, and kept in this branch: “{one_line(unsent, 60)}”")
    if result.reply is None:
        return Note("No reply.", {Action.AGAIN: "Try again"})
    summarised = Note(wording.SUMMARISED) if result.is_summarised else None
    return notes.for_newest_row(result.reply) or summarised
