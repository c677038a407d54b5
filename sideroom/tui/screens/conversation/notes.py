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
from sideroom.wording.translation import tr


def for_report(report: Report) -> Note:
    cause = explain(report.error) if report.error else ""
    again, model = {Action.AGAIN: tr("Try again")}, {Action.MODEL: tr("Choose a model")}
    match report.outcome:
        case Outcome.NO_MODEL:
            return Note(tr("Kept, but no model is set up to answer."), model, is_warning=True)
        case Outcome.NOT_ANSWERED:
            return Note(
                tr("{cause} Your message is kept.", cause=cause), again | model, is_warning=True
            )
        case Outcome.REPLY_FLAWED:
            return Note(cause, again, is_warning=True)
        case Outcome.IMAGES_LEFT_OUT:
            return Note(cause, model, is_warning=True)
        case Outcome.PROMPT_CUT | Outcome.NOT_ATTACHED:
            return Note(cause, is_warning=True)
        case Outcome.CALL_QUESTION:
            return Note(tr("The model asks to run a tool. Open that conversation to answer."))
        case Outcome.COMPACTED:
            return Note(tr("Compacted. Nothing was deleted."))
        case Outcome.NOT_COMPACTED:
            return Note(tr("While compacting: {cause}", cause=cause), is_warning=True)
        case Outcome.DRAFT_NOT_SAVED:
            return Note(
                tr("What you are typing cannot be saved. {cause}", cause=cause), is_warning=True
            )
        case Outcome.DELETED:
            return Note(tr("This conversation has been deleted."), is_warning=True)
        case Outcome.NOT_SENT | Outcome.QUESTION_WITHDRAWN | Outcome.UNREADABLE | Outcome.FAILED:
            return Note(cause, is_warning=True)
    assert_never(report.outcome)


def for_question(question: CatchUp) -> Note:
    return Note(
        tr(
            "This is far longer than the model can take in at once. Summarising it needs {size}.",
            size=catch_up_size(question),
        ),
        {
            Action.CATCH_UP: tr("Catch up"),
            Action.MODEL: tr("Choose a model"),
            Action.STOP: tr("Not now"),
        },
        is_warning=True,
    )


def for_state(conversation: Conversation) -> Note | None:
    restore = {Action.RESTORE: tr("Restore")}
    if conversation.state == "discarded":
        return Note(tr("This is discarded, so it takes no messages."), restore)
    if conversation.state == "archived":
        return Note(tr("This is archived, so it takes no messages."), restore)
    return None


def for_newest_row(row: Row) -> Note | None:
    """Offers to try again if the last reply was cut short or never came, as after a crash."""
    again = {Action.AGAIN: tr("Try again")}
    if row.borrowed:
        return None
    if row.interrupted:
        return Note(tr("The last reply was interrupted."), again)
    return Note(tr("Your last message has no reply."), again) if row.role == "user" else None


def work_of(session: ConversationSession) -> list[str]:
    """What its turns are doing or waiting for."""
    states = []
    if progress := session.turns.status:
        step = f" {progress.done + 1:,}/{progress.total:,}" if progress.total > 1 else "…"
        states.append(doing(progress) + step)
    if queued := session.turns.queued:
        states.append(tr("{queued} queued", queued=queued))
    return states


def status_of(session: ConversationSession) -> str:
    """The text on the composer's lower border."""
    states = work_of(session)
    if session.drafts.autosave.error:
        states.append(tr("draft not saved"))
    if session.conversation.web:
        states.append(
            tr("no web search") if session.model and session.model.web == "no" else tr("web")
        )
    if servers := session.conversation.tools:
        states.append(tr("tools: {names}", names=one_line(", ".join(servers), 30)))
    return " · ".join(states)
