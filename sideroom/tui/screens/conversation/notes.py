"""The words for a conversation's state: its reports, its questions and its status."""

from typing import assert_never

from sideroom.core.domain.conversations import Conversation
from sideroom.core.domain.rows import Row
from sideroom.core.domain.spending import CatchUp
from sideroom.core.domain.text import one_line
from sideroom.tui.input.actions import Action
from sideroom.tui.screens.conversation.banner import Note
from sideroom.tui.state.reports import Outcome, Report
from sideroom.tui.state.session import ConversationSession
from sideroom.wording.errors import explain
from sideroom.wording.money import catch_up_size
from sideroom.wording.progress import doing


def for_report(report: Report) -> Note:
    cause = explain(report.error) if report.error else ""
    again, model = {Action.AGAIN: "Try again"}, {Action.MODEL: "Choose a model"}
    match report.outcome:
        case Outcome.NO_MODEL:
            return Note("Kept, but no model is set up to answer.", model, is_warning=True)
        case Outcome.NOT_ANSWERED:
            return Note(f"{cause} Your message is kept.", again | model, is_warning=True)
        case Outcome.REPLY_FLAWED:
            return Note(cause, again, is_warning=True)
        case Outcome.IMAGES_LEFT_OUT:
            return Note(cause, model, is_warning=True)
        case Outcome.PROMPT_CUT | Outcome.NOT_ATTACHED:
            return Note(cause, is_warning=True)
        case Outcome.CALL_QUESTION:
            return Note("The model asks to run a tool. Open that conversation to answer.")
        case Outcome.COMPACTED:
            return Note("Compacted. Nothing was deleted.")
        case Outcome.NOT_COMPACTED:
            return Note(f"While compacting: {cause}", is_warning=True)
        case Outcome.DRAFT_NOT_SAVED:
            return Note(f"What you are typing cannot be saved. {cause}", is_warning=True)
        case Outcome.DELETED:
            return Note("This conversation has been deleted.", is_warning=True)
        case Outcome.NOT_SENT | Outcome.QUESTION_WITHDRAWN | Outcome.UNREADABLE | Outcome.FAILED:
            return Note(cause, is_warning=True)
    assert_never(report.outcome)


def for_question(question: CatchUp) -> Note:
    return Note(
        "This is far longer than the model can take in at once. Summarising it needs "
        f"{catch_up_size(question)}.",
        {Action.CATCH_UP: "Catch up", Action.MODEL: "Choose a model", Action.STOP: "Not now"},
        is_warning=True,
    )


def for_state(conversation: Conversation) -> Note | None:
    restore = {Action.RESTORE: "Restore"}
    if conversation.state == "discarded":
        return Note("This is discarded, so it takes no messages.", restore)
    if conversation.state == "archived":
        return Note("This is archived, so it takes no messages.", restore)
    return None


def for_newest_row(row: Row) -> Note | None:
    """Offers to try again if the last reply was cut short or never came, as after a crash."""
    again = {Action.AGAIN: "Try again"}
    if row.borrowed:
        return None
    if row.interrupted:
        return Note("The last reply was interrupted.", again)
    return Note("Your last message has no reply.", again) if row.role == "user" else None


def work_of(session: ConversationSession) -> list[str]:
    """What its turns are doing or waiting for."""
    states = []
    if progress := session.turns.status:
        step = f" {progress.done + 1:,}/{progress.total:,}" if progress.total > 1 else "…"
        states.append(doing(progress) + step)
    if queued := session.turns.queued:
        states.append(f"{queued} queued")
    return states


def status_of(session: ConversationSession) -> str:
    """The text on the composer's lower border."""
    states = work_of(session)
    if session.drafts.autosave.error:
        states.append("draft not saved")
    if session.conversation.web:
        states.append("no web search" if session.model and session.model.web == "no" else "web")
    if servers := session.conversation.tools:
        states.append(f"tools: {one_line(', '.join(servers), 30)}")
    return " · ".join(states)
