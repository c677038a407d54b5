"""The one table of actions. Keys, footers, the help, the palette and docs/keys.md come from it."""

from collections.abc import Callable
from enum import Enum, unique
from typing import NamedTuple

from sideroom.tui.state.tasks import Work


class Topic(Enum):
    WRITING = "Writing"
    TRIES = "Tries"
    ATTACHMENTS = "Attachments"
    BRANCHES = "Branches"
    READING = "Reading"
    CONVERSATION = "The conversation"
    TOOLS = "Tools"
    ROOMS = "Rooms"
    DIALOGS = "Dialogs"
    APP = "The app"


class Spec(NamedTuple):
    topic: Topic
    keys: str  # the default ones
    title: str
    hint: str = ""  # its label in the footer, if it has one


@unique
class Action(Enum):
    """Where two share a key, the first that is available has it."""

    PICK_FILE = Spec(Topic.ATTACHMENTS, "tab", "Attach the file that @ lists", "Attach")
    SEND = Spec(Topic.WRITING, "enter", "Send the message")
    NEW_LINE = Spec(Topic.WRITING, "ctrl+j, shift+enter", "New line")
    STOP = Spec(Topic.WRITING, "escape", "Stop the reply, or other work", "Stop")
    CANCEL_EDIT = Spec(Topic.WRITING, "escape", "Give up the edit", "Cancel edit")
    EDITOR = Spec(Topic.WRITING, "ctrl+g", "Write in $EDITOR")
    OLDER_MESSAGE = Spec(Topic.WRITING, "up", "Recall an earlier message")
    NEWER_MESSAGE = Spec(Topic.WRITING, "down", "Recall a later message")
    EDIT = Spec(Topic.WRITING, "e", "Edit your message")
    AGAIN = Spec(Topic.WRITING, "f5, a", "Answer again")
    PREVIOUS_VERSION = Spec(Topic.WRITING, "[", "Previous version")
    NEXT_VERSION = Spec(Topic.WRITING, "]", "Next version")

    COMPARE = Spec(Topic.TRIES, "f12, =", "Open the comparison of a try again", "Compare")
    TRY = Spec(Topic.TRIES, "f12, +", "Try: ask in several branches at once", "Try")
    TRY_MODELS = Spec(Topic.TRIES, "shift+f12, %", "Pick the models, and try")
    NEXT_COLUMN = Spec(Topic.TRIES, "tab", "Next column", "Next")
    PREVIOUS_COLUMN = Spec(Topic.TRIES, "shift+tab", "Previous column")
    KEEP = Spec(Topic.TRIES, "f7", "Keep this one, and discard the others", "Keep")
    RELAY_REPLY = Spec(
        Topic.TRIES, "ctrl+r", "Relay this reply, and discard all", "Relay and discard"
    )
    OPEN_COLUMN = Spec(Topic.TRIES, "f12", "Open this one, and discard nothing")

    BRANCH = Spec(Topic.BRANCHES, "ctrl+t", "Branch from the newest message", "Branch")
    BRANCH_HERE = Spec(Topic.BRANCHES, "b", "Branch at the cursor", "Branch here")
    PRIVATE_BRANCH = Spec(Topic.BRANCHES, "p", "Private branch at the cursor")
    BACK = Spec(Topic.BRANCHES, "ctrl+o, backspace", "Go back", "Back")
    RELAY = Spec(Topic.BRANCHES, "ctrl+r, r", "Relay a text, the message or the selection", "Relay")
    DISCARD = Spec(Topic.BRANCHES, "f8, d", "Discard this chat", "Discard")
    UNDO = Spec(Topic.BRANCHES, "f9, u", "Undo the discard or the archiving", "Undo")
    BRANCHES = Spec(Topic.BRANCHES, "w", "List the branches")
    PREVIOUS_BRANCH = Spec(Topic.BRANCHES, "alt+pageup, {", "Previous branch of the same source")
    NEXT_BRANCH = Spec(Topic.BRANCHES, "alt+pagedown, }", "Next branch of the same source")
    RELAYS = Spec(Topic.BRANCHES, "1", "List the relays received")
    RELAYED = Spec(Topic.BRANCHES, "2", "List the relays sent")
    RELAY_SOURCE = Spec(Topic.BRANCHES, "l", "Open this relay's source", "Source")

    LEAVE_SUMMARY = Spec(Topic.READING, "escape, s", "Close the summary", "Close")
    CHAPTER_START = Spec(
        Topic.READING, "enter", "Open the record where this chapter begins", "Messages"
    )
    CONTENTS = Spec(Topic.READING, "g", "Go to a chapter, or a heading in it", "Contents")
    TO_TRANSCRIPT = Spec(Topic.READING, "tab", "Go to the transcript", "Read")
    TO_COMPOSER = Spec(Topic.READING, "tab, escape, enter", "Go to the composer", "Write")
    PAGE_UP = Spec(Topic.READING, "pageup", "Page up, and on into the record")
    PAGE_DOWN = Spec(Topic.READING, "pagedown", "Page down")
    ROW_UP = Spec(Topic.READING, "up, k", "Message above")
    ROW_DOWN = Spec(Topic.READING, "down, j", "Message below")
    FIRST_ROW = Spec(Topic.READING, "home", "First message")
    LAST_ROW = Spec(Topic.READING, "ctrl+end, end", "Newest message")
    SEARCH = Spec(Topic.READING, "ctrl+f, /", "Search", "Search")
    NEXT_HIT = Spec(Topic.READING, "alt+down, ctrl+down, >", "Next hit of the search")
    PREVIOUS_HIT = Spec(Topic.READING, "alt+up, ctrl+up, <", "Previous hit of the search")
    RECORD = Spec(Topic.READING, "h", "Browse the whole record, or leave it", "Record")
    JUMP = Spec(Topic.READING, "g", "Jump to a date")
    FOLD = Spec(Topic.READING, "z", "Fold or unfold reasoning, recall or a summary")
    RECALLED = Spec(Topic.READING, "l", "Open a message that was recalled", "Recalled")
    COPY_SELECTION = Spec(Topic.READING, "ctrl+c", "Copy the selected text", "Copy")
    COPY = Spec(Topic.READING, "y", "Copy the message")
    COPY_CODE = Spec(Topic.READING, "c", "Copy a code block")

    ATTACH = Spec(Topic.ATTACHMENTS, "@", "Attach a file or a web page")
    PASTE_IMAGE = Spec(Topic.ATTACHMENTS, "ctrl+v, alt+v", "Paste the clipboard's image")
    DETACH = Spec(Topic.ATTACHMENTS, "ctrl+x", "Remove the draft's last attachment")
    DETACH_ONE = Spec(Topic.ATTACHMENTS, "-", "Choose an attachment to remove")
    OPEN_ATTACHMENT = Spec(Topic.ATTACHMENTS, "l", "Open the message's attachment", "Open")

    SUMMARY = Spec(Topic.CONVERSATION, "s", "Read the summary", "Summary")
    CORRECT = Spec(Topic.CONVERSATION, "e", "Correct this chapter of the summary", "Correct")
    PIN = Spec(Topic.CONVERSATION, "ctrl+s, *", "Pin this message, or a text")
    PINS = Spec(Topic.CONVERSATION, "#", "Show the pins, or remove one")
    RECALL = Spec(Topic.CONVERSATION, "~", "Choose what the model can recall")
    CATCH_UP = Spec(Topic.CONVERSATION, "f4", "Agree to a long catch-up")
    COMPACT = Spec(Topic.CONVERSATION, "f4", "Compact now")
    RENAME = Spec(Topic.CONVERSATION, "f2", "Rename")
    MODEL = Spec(Topic.CONVERSATION, "f3, m", "Choose or set up a model")
    SYSTEM_PROMPT = Spec(Topic.CONVERSATION, "t", "Change the system prompt")
    USAGE = Spec(Topic.CONVERSATION, "$", "Show the tokens used, and their cost")
    EFFORT = Spec(Topic.CONVERSATION, "f", "Set the effort: how hard the model thinks")
    NOTICE = Spec(Topic.CONVERSATION, "n", "Leave a notice")
    NOTICES = Spec(Topic.CONVERSATION, "3", "List the notices")
    HELD = Spec(Topic.CONVERSATION, "4", "List what is held")
    AIR = Spec(Topic.CONVERSATION, "o", "Go On Air, or off")
    EXPORT = Spec(Topic.CONVERSATION, "x", "Export a segment")
    TRANSFER = Spec(Topic.CONVERSATION, "v", "Copy the context for another assistant")
    MAKE_ROOM = Spec(Topic.CONVERSATION, "f6", "Make this chat a room")
    ERASE = Spec(Topic.CONVERSATION, "delete", "Erase the selection or the message, for good")
    ERASE_TEXT = Spec(Topic.CONVERSATION, "!", "Erase a text everywhere, for good")

    TOOLS = Spec(Topic.TOOLS, "&", "Switch tools or web search on or off")
    SIGN_IN = Spec(Topic.TOOLS, "f5", "Sign in to this server", "Sign in")
    ALLOW_ONCE = Spec(Topic.TOOLS, "ctrl+y", "Run the tool call, once")
    ALLOW_ALWAYS = Spec(Topic.TOOLS, "f10", "Always run this tool here")
    DECLINE = Spec(Topic.TOOLS, "ctrl+n", "Do not run the tool call")

    ROOMS = Spec(Topic.ROOMS, "ctrl+l", "Rooms", "Rooms")
    OPEN = Spec(Topic.ROOMS, "enter", "Open", "Open")
    NEW_ROOM = Spec(Topic.ROOMS, "ctrl+n", "New room")
    NEW_CHAT = Spec(Topic.ROOMS, "ctrl+t", "New chat")
    IMPORT_FILE = Spec(Topic.ROOMS, "f7, i", "Import a file")
    MARK = Spec(Topic.ROOMS, "tab", "Mark a conversation, or unmark it", "Mark")
    MARK_ALL = Spec(Topic.ROOMS, "ctrl+a", "Mark all that are listed", "Mark all")
    UNMARK = Spec(Topic.ROOMS, "escape", "Unmark all", "Unmark")
    PUT_AWAY = Spec(Topic.ROOMS, "f8", "Archive a room, or discard a chat", "Put away")
    RESTORE = Spec(Topic.ROOMS, "f9, u", "Restore", "Restore")
    PURGE = Spec(Topic.ROOMS, "f8", "Delete for good", "Delete")
    EMPTY_TRASH = Spec(Topic.ROOMS, "f6", "Empty the trash, but not the archive", "Empty trash")
    TRASH = Spec(Topic.ROOMS, "f4", "Show the trash and the archive, or leave them", "Trash")

    ACCEPT = Spec(Topic.DIALOGS, "enter", "Accept", "OK")
    AGREE = Spec(Topic.DIALOGS, "y", "Answer yes", "Yes")
    DRAFT = Spec(Topic.DIALOGS, "f5", "Have the model draft the relay", "Draft")
    RELAY_ROOM = Spec(Topic.DIALOGS, "ctrl+l", "Pick the relay's room", "Room")
    RELAY_DISCARD = Spec(Topic.DIALOGS, "f8", "Relay and discard", "Relay and discard")
    SCOPE = Spec(Topic.DIALOGS, "tab", "Search here or everywhere", "Here/everywhere")
    SPEAKER = Spec(Topic.DIALOGS, "f2", "Search one speaker's messages")
    DAYS = Spec(Topic.DIALOGS, "f3", "Search the messages of some days")
    FORMAT = Spec(Topic.DIALOGS, "tab", "Change the export's format", "Format")
    REASONING = Spec(Topic.DIALOGS, "f5", "Export the reasoning, or leave it out", "Reasoning")
    COMPLETE = Spec(Topic.DIALOGS, "tab", "Complete the file's name", "Complete")
    REPORT = Spec(Topic.DIALOGS, "tab", "Read the import's whole report, or the list", "Report")
    IMPORT_COPIES = Spec(Topic.DIALOGS, "f5", "Import what was left alone as copies", "Copies")
    MAKE_DEFAULT = Spec(Topic.DIALOGS, "f6", "Make this model the default", "Make default")
    UNPIN = Spec(Topic.DIALOGS, "f8, delete", "Remove this pin", "Remove")
    TICK = Spec(Topic.DIALOGS, "space", "Tick a model for the try, or untick it", "Tick")
    FEWER_TIMES = Spec(Topic.DIALOGS, "left, -", "Ask that model once less")
    MORE_TIMES = Spec(Topic.DIALOGS, "right, +", "Ask that model once more", "Once more")
    CLOSE = Spec(Topic.DIALOGS, "escape", "Close", "Close")

    THEME = Spec(Topic.APP, ",", "Change the theme")
    PALETTE = Spec(Topic.APP, "ctrl+p", "Find any action", "Actions")
    HELP = Spec(Topic.APP, "f1, ?", "Help", "Help")
    QUIT = Spec(Topic.APP, "ctrl+q", "Quit")

    @property
    def setting(self) -> str:
        """Its name under `[keys]` in config.toml."""
        return self.name.lower()


def actions_in(topic: Topic) -> list[Action]:
    return [action for action in Action if action.value.topic is topic]


class Handler(NamedTuple):
    """What an action does on a screen. Screens list theirs afresh each time that they are asked."""

    action: Action
    run: Callable[[], Work | None]
    when: bool = True  # whether the action is available just now
    hint: str | None = None  # in place of the table's; "" keeps it out of the footer

    @property
    def label(self) -> str:
        return self.action.value.hint if self.hint is None else self.hint
