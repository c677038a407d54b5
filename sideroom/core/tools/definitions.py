"""A server's tools in a form that every provider accepts. One bad tool would fail each request."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Sequence

from sideroom.core.domain.events import Json
from sideroom.core.domain.tools import ServerTool
from sideroom.core.models.providers.types import Tool

MAX_NAME = 64
MAX_DESCRIPTION = 4000

_PORTABLE_NAME = re.compile(rf"[A-Za-z_][A-Za-z0-9_-]{{0,{MAX_NAME - 1}}}")
# Anthropic and OpenAI refuse these at the top of a schema. The server still checks them.
_NOT_AT_THE_TOP = ("$schema", "allOf", "anyOf", "oneOf", "not", "enum")


def for_model(tools: Sequence[ServerTool], reserved: Collection[str]) -> list[Tool]:
    """A tool keeps its name if that is unique and portable. Otherwise its server's comes first."""
    counts = Counter([*reserved, *(tool.name for tool in tools)])
    taken, definitions = set(counts), []
    for tool in tools:
        name = tool.name
        if counts[name] > 1 or not _PORTABLE_NAME.fullmatch(name):
            taken.add(name := _qualified(tool, taken))
        definitions.append(Tool(name, tool.description[:MAX_DESCRIPTION], _schema(tool.parameters)))
    return definitions


def _qualified(tool: ServerTool, taken: Collection[str]) -> str:
    whole = f"{tool.server}__{tool.name}"
    name = re.sub(r"[^A-Za-z0-9_-]|^(?=[0-9-])", "_", whole)
    mark = zlib.crc32(whole.encode())
    while name in taken or len(name) > MAX_NAME:
        name, mark = f"{name[: MAX_NAME - 9]}_{mark:08x}", (mark + 1) % 2**32
    return name


def _schema(given: Json) -> Json:
    schema = {name: value for name, value in given.items() if name not in _NOT_AT_THE_TOP}
    properties = given.get("properties")
    if not isinstance(schema.get("required", []), list):
        del schema["required"]
    return schema | {
        "type": "object",
        "properties": properties if isinstance(properties, dict) else {},
    }
