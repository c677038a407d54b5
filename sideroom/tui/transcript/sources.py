"""The lines under a reply that list the web pages it drew on."""

import re
from collections.abc import Sequence

from sideroom.core.domain.events import WebSource
from sideroom.core.domain.text import one_line
from sideroom.tui.transcript.lines import StyledLine, StyledSpan, drawable, wrap
from sideroom.wording.translation import tr

_SITE = re.compile(r"://(?:[^/?#\\]*@)?(?:www\.)?([^/?#\\]*)")


def lines(sources: Sequence[WebSource], width: int) -> list[StyledLine]:
    """A page chooses its own title, so its site is shown too."""
    listed = wrap([StyledSpan(tr("Sources"), "muted")], width) if sources else []
    for number, each in enumerate(sources, 1):
        site = one_line("".join(_SITE.findall(each.url)[:1]))
        spans = [
            StyledSpan(f"{number}. ", "muted"),
            StyledSpan(drawable(one_line(each.title or each.url, 100)), "link", each.url),
            StyledSpan(drawable(f" · {site}"), "muted"),
        ]
        listed += wrap(spans, width)
    return listed
