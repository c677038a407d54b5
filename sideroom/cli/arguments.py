"""The command line's grammar."""

import re
from argparse import (
    SUPPRESS,
    ArgumentParser,
    ArgumentTypeError,
    Namespace,
)
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from sideroom import __version__
from sideroom.cli.parser import Parser
from sideroom.core.domain.phrases import phrase
from sideroom.wording.translation import tr, translated

_DESCRIPTION = phrase("""\
Conversations with a language model that never end.
With no command, opens the app where you left off.""")
_EPILOG = phrase("""\
CONV is a conversation's id, the start of one, or its title. TEXT may be - for standard input;
put -- before a text that starts with a dash.
Files are kept in $SIDEROOM_HOME, or else in this system's usual folders.

examples:
  sideroom new "Game room"
  sideroom say "Game room" "Where were we?"
  sideroom branch "Game room" --title "North road"
  sideroom relay "North road" "The north road floods in spring." --discard""")
_SEGMENTS = phrase(
    "current (the default), all, record, today, day:YYYY-MM-DD, broadcast:N or :last"
)
_EFFORTS = phrase("none, minimal, low, medium, high, xhigh, max or default")
_AT = phrase("a message's id, as `export --format jsonl` or `search --json` gives it")


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise ArgumentTypeError(
            tr("{text} is not a whole number from 0 to 999999999", text=repr(text))
        )
    return int(text)


def _month(text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"\s*([2-8][0-9]{3})[-/.](0?[1-9]|1[0-2])\s*", text):
        return int(found[1]), int(found[2])
    raise ArgumentTypeError(tr("{text} is not a month such as 2027-01", text=repr(text)))


def _path(text: str) -> Path:
    return Path(text).expanduser() if text.startswith("~/") else Path(text)


def _source(text: str) -> Path | str:
    from sideroom.core.domain.attachments import is_address

    return text if is_address(text) else _path(text)


class _Command:
    """One subcommand, declared as a chain of its arguments."""

    def __init__(self, name: str, does: str) -> None:
        self._name, self._does = name, does
        self._arguments: list[tuple[tuple[str, ...], dict[str, Any]]] = []
        self._instead_of_text: str | None = None
        self.flag("--json", tr("print one JSON object a line"), default=SUPPRESS)

    def build(self, subparsers: Any) -> None:
        does = self._does
        built = subparsers.add_parser(self._name, help=does, description=does)
        for names, settings in self._arguments:
            argument = built.add_argument(*names, **settings)
            if names == ("text",) and self._instead_of_text:
                argument.required = False  # nargs="?" would refuse a TEXT that follows an option
            if settings.get("type") in (_path, _source):
                argument.complete = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f"}

    def add(self, *names: str, **settings: Any) -> "_Command":
        self._arguments.append((names, settings))
        return self

    def flag(self, name: str, does: str, **settings: Any) -> "_Command":
        return self.add(name, action="store_true", help=translated(does), **settings)

    def option(self, name: str, value: str, does: str, **settings: Any) -> "_Command":
        return self.add(name, metavar=value, help=translated(does), **settings)

    def on(self, what: str = "CONV", **settings: Any) -> "_Command":
        return self.option(
            "conversation", what, tr("an id, the start of one, or a title"), **settings
        )

    def text(self) -> "_Command":
        return self.option("text", "TEXT", tr("the text, or - for standard input"))

    def attach(self) -> "_Command":
        does = tr("an image, a document or a web page; once for each. TEXT may then be empty")
        return self.option("--attach", "FILE_OR_URL", does, action="append", type=_source)

    def instead_of_text(self, name: str, value: str, does: str) -> "_Command":
        self._instead_of_text = name
        return self.option(name, value, does)

    def check(self, options: Namespace) -> None:
        name = self._instead_of_text
        if name and (options.text is None) == (getattr(options, name.lstrip("-")) is None):
            Parser(prog=f"sideroom {self._name}").error(tr("give either TEXT or {name}", name=name))

    def allow(self) -> "_Command":
        does = tr("run this tool without asking, in this reply: NAME or SERVER/NAME")
        return self.option("--allow", "TOOL", does, action="append", default=[])

    def choice(self, name: str, choices: tuple[str, ...], **settings: Any) -> "_Command":
        return self.add(name, choices=choices, type=str.lower, **settings)

    def output(self, *formats: str) -> "_Command":
        self.choice("--format", formats, help=tr("default: by the file's ending, or else md"))
        where = tr(
            "or a folder, where it is named by its segment and date; default: standard output"
        )
        self.add("-o", "--output", metavar="FILE", type=_path, help=where)
        return self.flag("--force", tr("replace FILE if it exists"))


def parse(arguments: Sequence[str]) -> Namespace:
    """Building a command's parser is slow, so only one that can be needed is built."""
    commands = _commands()
    if arguments and arguments[0] not in commands:  # help, or a mistake, may list them all
        options = parser().parse_args(arguments)
    else:
        options = _build(commands[name] for name in arguments[:1]).parse_args(arguments)
    if options.command:
        commands[options.command].check(options)
    return options


def parser() -> ArgumentParser:
    return _build(_commands().values())


def _build(commands: Iterable[_Command]) -> ArgumentParser:
    root = Parser(
        prog="sideroom",
        description=translated(_DESCRIPTION),
        epilog=translated(_EPILOG),
    )
    root.add_argument(
        "--version",
        action="version",
        version=f"sideroom {__version__}",
        help=tr("show the version"),
    )
    root.add_argument("--json", action="store_true", help=tr("print one JSON object a line"))
    subparsers = root.add_subparsers(dest="command", metavar="COMMAND", title=tr("commands"))
    for command in commands:
        command.build(subparsers)
    return root


def _commands() -> dict[str, _Command]:
    commands: dict[str, _Command] = {}

    def command(name: str, does: str) -> _Command:
        return commands.setdefault(name, _Command(name, does))

    command("open", tr("open a conversation in the app")).on().option("--at", "ROW", _AT)
    listing = command("list", tr("list conversations"))
    listing.flag("--discarded", tr("the trash and the archive instead"))
    command("show", tr("describe a conversation")).on()
    new = command("new", tr("make a room")).add("title", metavar="TITLE")
    new.flag("--chat", tr("make a chat instead"))
    new.option("--system", "TEXT", tr("its system prompt"))
    new.option("--model", "NAME", tr("a model of config.toml"))
    like = tr("start with its system prompt, model, pins and other settings")
    new.option("--like", "CONV", like, dest="conversation")
    change = command(
        "set", tr("change a title, model, effort, system prompt, recall, tools or kind")
    ).on()
    change.option("--title", "T", tr("a new title"))
    change.option("--system", "TEXT", tr("a new system prompt"))
    change.option("--model", "NAME", tr("a model of config.toml, or '' for the default"))
    change.option(
        "--effort", "LEVEL", tr("how much the model reasons: {efforts}", efforts=_EFFORTS)
    )
    reaches = tr("what recall reaches: this conversation (own), also the others, or nothing")
    change.choice("--recall", ("own", "everywhere", "off"), help=reaches)
    change.option(
        "--tools", "SERVER,...", tr("the servers of mcp.json to switch on, or '' for none")
    )
    change.choice("--web", ("on", "off"), help=tr("let the model's provider search the web"))
    change.flag("--room", tr("make this chat a room"))

    command("say", tr("send a message, and stream the reply")).on().text().attach().allow()
    command("again", tr("have the last message answered again")).on().allow()
    edit = command("edit", tr("replace your last message, and stream the reply"))
    edit.on().text().attach().allow()
    step = command("step", tr("pick another version of the last reply")).on()
    step.choice("direction", ("next", "previous"))
    step.option("--at", "ROW", tr("of this message instead"))

    branch = command("branch", tr("try something beside a conversation, with its context")).on()
    branch.option("--at", "ROW", _AT).flag("--private", tr("keep no link back"))
    branch.option("--title", "T", tr("default: its first message"))
    trying = command("try", tr("ask one question in two to six branches at once"))
    trying.on().text().attach()
    trying.option("--model", "NAME", tr("once for each model"), action="append", dest="models")
    trying.option("--times", "N", tr("how often to ask each; default: 2 of one model"), type=_count)
    trying.option("--at", "ROW", tr("ask after this row: {at}", at=_AT))
    keep = command("keep", tr("keep this branch of a try, and discard the others")).on()
    keep.flag("--undo", tr("bring the others back"))
    relay = command("relay", tr("send a text into a room")).on().text()
    relay.instead_of_text(
        "--row", "ROW", tr("send this message's text in place of TEXT: {at}", at=_AT)
    )
    relay.option("--to", "ROOM", tr("default: the branch's room"))
    relay.flag("--discard", tr("then discard the branch"))
    relays = command(
        "relays", tr("list the relays that a room received, or that a branch sent")
    ).on()
    relays.flag("--sent", tr("those that a room sent instead"))
    command("draft", tr("have the model draft a relay, without sending it")).on()
    command("discard", tr("move a chat or a branch to the trash")).on()
    command("archive", tr("put a room away")).on("ROOM")
    command("restore", tr("bring back what was discarded or archived")).on()
    purge = command("purge", tr("delete what was put away, for good")).on(nargs="?")
    purge.flag("--trash", tr("every discarded chat, in place of CONV"))
    purge.flag("--yes", tr("do not ask"))
    erase = command("erase", tr("take a text back from every conversation, for good")).text()
    erase.instead_of_text("--row", "ROW", tr("erase this whole message, with --in"))
    erase.option("--in", "CONV", tr("the conversation that has it"), dest="conversation")
    erase.flag("--yes", tr("do not ask"))

    compact = command("compact", tr("put the older turns behind a summary")).on()
    compact.option("--keep", "TURNS", tr("how many recent turns stay as they are"), type=_count)
    compact.option("--summary", "TEXT", tr("use this summary, and not the model's"))
    summary = command("summary", tr("print the current summary")).on()
    summary.option("--correct", "TEXT", tr("put this in its place"))
    summary.flag("--chapters", tr("list its chapters, with their dates and first messages"))
    summary.option("--chapter", "N", tr("print or correct this chapter only"), type=_count)
    command("pin", tr("have a text sent to the model in every turn")).on().text()
    command("pins", tr("list a conversation's pins")).on()
    unpin = command("unpin", tr("remove a pin")).on()
    unpin.option("number", "N", tr("as `pins` gives it"), type=_count)
    tools = command("tools", tr("start the servers of mcp.json, and list their tools"))
    tools.option("servers", "SERVER", tr("default: all of them"), nargs="*")
    server = tr("its name in mcp.json")
    command("sign-in", tr("sign in to an MCP server, in the browser")).option(
        "server", "SERVER", server
    )
    command("sign-out", tr("forget an MCP server's tokens")).option("server", "SERVER", server)
    allowed = command(
        "allowed", tr("list the tools that run in a conversation without asking")
    ).on()
    allowed.option("--revoke", "TOOL", tr("ask before this tool again"))
    notice = command("notice", tr("leave a line for the model in a room")).on("ROOM").text()
    notice.option("--from", "NAME", tr("who it is from"), dest="sender")
    air = command("air", tr("start or end a broadcast, which holds notices and relays")).on("ROOM")
    air.choice("state", ("on", "off"))
    command("follow", tr("print new messages until stopped")).on()
    models = command("models", tr("list the models, add one, or choose the default"))
    models.flag("--all", tr("also the others that their servers have"))
    models.option("--add", "NAME", tr("try one of those others, and add it to config.toml"))
    models.option("--default", "NAME", tr("use it wherever no model has been picked"))
    usage = command("usage", tr("print the tokens used today, and their cost"))
    usage.option(
        "--month",
        "YYYY-MM",
        tr("in this month instead, or in that one"),
        type=_month,
        nargs="?",
        const=True,
    )
    usage.option("--in", "CONV", tr("in that conversation, since it began"), dest="conversation")

    search = command("search", tr("find a text, literally and in any case, newest first")).text()
    search.option("--in", "CONV", tr("default: everywhere"), dest="conversation")
    search.option("--limit", "N", tr("default: {value}", value=50), type=_count, default=50)
    search.flag("--words", tr("by relevance instead, with the words in any order and form"))
    search.option(
        "--from", "WHO", tr("user, assistant, relay, summary, notice or a name"), dest="who"
    )
    search.option("--since", "DAY", tr("the first day, such as 2026-11-11"))
    search.option("--until", "DAY", tr("the last day"))
    recall = command("recall", tr("print the earlier messages that bear most on a text"))
    recall.on().text()
    recall.option("--limit", "N", tr("default: {value}", value=10), type=_count, default=10)
    recalled = command("recalled", tr("print what was recalled for the last reply")).on()
    recalled.option("--at", "ROW", tr("for this reply instead"))
    export = command("export", tr("write out a segment of a conversation")).on()
    export.option("--segment", "KEY", _SEGMENTS, default="current").output("md", "jsonl", "html")
    export.flag("--no-reasoning", tr("leave out the model's reasoning"))
    command("segments", tr("list a conversation's segments, with their sizes")).on()
    transfer = command("transfer", tr("write out what the model is sent, for another tool")).on()
    transfer.option("--at", "ROW", _AT).output("md", "jsonl")
    bring = command("import", tr("bring in an export, a transcript, or another computer's logs"))
    bring.add("file", metavar="FILE", type=_path)
    bring.option("--title", "T", tr("default: the file's own"))
    bring.choice("--as", ("room", "chat"), dest="kind", help=tr("default: chats from an account"))
    bring.flag(
        "--copy", tr("bring in again, as separate ones, conversations that you continued here")
    )
    command("keys", tr("list the app's keys, and their names in config.toml"))
    command("completion", tr("print a shell's completion script")).choice(
        "shell", ("bash", "zsh", "tcsh")
    )
    return commands
