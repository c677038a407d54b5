"""Sideroom's two themes.

A colour tells the kind of place: primary is a room, accent a branch, secondary a private branch,
error On Air and success a relay. Each is an exact entry of the 256-colour palette, as are the
greys, so a terminal without true colour shows the same picture.
"""

from collections.abc import Collection

from textual.theme import Theme

from sideroom.core.domain.conversations import Conversation
from sideroom.core.domain.errors import ConfigError
from sideroom.core.domain.text import one_line
from sideroom.wording.translation import tr

_HUES = ("primary", "secondary", "accent", "success", "warning", "error")


def _theme(
    name: str, *, dark: bool, muted: str, faint: str, selection: str, **colours: str
) -> Theme:
    # The hues are chosen to be read as text, so Textual need not tint them.
    variables = {f"text-{hue}": colours[hue] for hue in _HUES} | {
        "text-muted": muted,
        "border-blurred": faint,
        "block-cursor-foreground": colours["background"],
        "block-cursor-text-style": "none",
        "button-color-foreground": colours["background"],
        "footer-background": colours["background"],
        "footer-key-foreground": colours["primary"],
        "footer-description-foreground": muted,
        "input-selection-background": selection,
        "screen-selection-background": selection,
        "scrollbar": faint,
        "scrollbar-hover": muted,
        "scrollbar-active": colours["primary"],
        "scrollbar-background": colours["background"],
        "scrollbar-background-hover": colours["background"],
        "scrollbar-background-active": colours["background"],
    }
    return Theme(
        name,
        primary=colours["primary"],
        secondary=colours["secondary"],
        accent=colours["accent"],
        success=colours["success"],
        warning=colours["warning"],
        error=colours["error"],
        foreground=colours["foreground"],
        background=colours["background"],
        surface=colours["surface"],
        panel=colours["panel"],
        dark=dark,
        variables=variables,
    )


DARK = _theme(
    "sideroom-dark",
    dark=True,
    primary="#87afd7",
    secondary="#af87d7",
    accent="#d7af5f",
    success="#87af87",
    warning="#d7875f",
    error="#ff5f5f",
    foreground="#dadada",
    background="#1c1c1c",
    surface="#262626",
    panel="#303030",
    muted="#949494",
    faint="#4e4e4e",
    selection="#005f87",
)

LIGHT = _theme(
    "sideroom-light",
    dark=False,
    primary="#005faf",
    secondary="#875faf",
    accent="#af5f00",
    success="#00875f",
    warning="#875f00",
    error="#d70000",
    foreground="#303030",
    background="#ffffff",
    surface="#eeeeee",
    panel="#e4e4e4",
    muted="#6c6c6c",
    faint="#bcbcbc",
    selection="#afd7ff",
)

THEMES = (DARK, LIGHT)
DEFAULT_THEME = DARK.name


def named(setting: str | None, available: Collection[str]) -> str:
    """The theme that a setting in config.toml means."""
    name = (setting or DEFAULT_THEME).lower()
    name = f"sideroom-{name}" if name in ("dark", "light") else name
    if name not in available:
        names = ", ".join(sorted(available))
        raise ConfigError(
            tr(
                "There is no theme “{name}”. There are {names}.",
                name=one_line(name, 40),
                names=names,
            )
        )
    return name


def colour_of(conversation: Conversation) -> str:
    if conversation.is_branch:
        return "$secondary" if conversation.private else "$accent"
    return "$primary" if conversation.kind == "room" else "$text-muted"
