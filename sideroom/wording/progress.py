"""Words for work that takes time, and for waits."""

from sideroom.core.domain.progress import Activity, Progress, Wait

_ACTIVITIES = {
    Activity.READING_FILE: "Reading {}",
    Activity.IMPORTING: "Importing {}",
    Activity.STORING: "Storing “{}”",
    Activity.INDEXING: "Indexing “{}”",
    Activity.INDEXING_ALL: "Indexing conversations",
    Activity.EXPORTING: "Exporting",
    Activity.PURGING: "Deleting",
    Activity.SEARCHING: "Looking for it",
    Activity.ERASING: "Erasing",
    Activity.SCRUBBING: "Clearing it from the index",
    Activity.COMPACTING: "Compacting",
    Activity.DRAFTING: "Drafting",
    Activity.STARTING_SERVER: "Starting “{}”",
    Activity.ASKING: "Waiting for your answer about “{}”",
    Activity.CALLING: "Running “{}”",
}
_WAITS = {
    Wait.REPLY: "Waiting for another window's reply",
    Wait.SUMMARY: "Waiting for another window's summary",
    Wait.IMPORT: "Waiting for an import",
    Wait.PURGE: "Waiting for a purge",
    Wait.ERASE: "Waiting for a text to be erased",
    Wait.INDEX: "Waiting for another window or command that is using the index",
    Wait.WRITE: "Waiting for another window or command that is writing here",
    Wait.SERVER: "Waiting for its server, which is busy with another reply",
}


def doing(progress: Progress) -> str:
    if isinstance(progress.activity, Wait):
        return waiting_for(progress.activity)
    return _ACTIVITIES[progress.activity].format(progress.subject)


def waiting_for(reason: Wait) -> str:
    return _WAITS[reason]


def bar(progress: Progress, cells: int) -> str:
    return ("━" * round(progress.share * cells)).ljust(cells, "─")
