"""Turning what a server says when it fails into one plain message of the right kind."""

import json
import re
from collections.abc import Iterable

from sideroom.core.domain.errors import ContextOverflowError, ModelError, ToolsUnsupportedError
from sideroom.core.domain.phrases import in_sequence, phrase
from sideroom.core.domain.text import one_line, storable

MAX_ERROR_BYTES = 64 * 1024

_OVERFLOW = (
    r"context[ _](length|size|window|limit|overflow)|\bn_ctx\b|maximum prompt length"
    r"|(prompt|input|request|conversation|messages?) (is |are |was )?too long"
    r"|(prompt|input)([ _](token|length).{0,40}| )exceed|range of input length"
    r"|exceed\w* .{0,20}(token limit|max\w* (input|prompt))|tokens exceed the configured limit"
    r"|token limit (is |was )?exceeded|more than max tokens"
    r"|reduce the length of the messages|`inputs` tokens|(prompt|输入|上下文).{0,8}(超长|过长|超过)"
)
_TOO_MANY = r"too many (input |prompt )?tokens"  # a busy server says so too
# Limits on tokens a minute are worded much like those of a window.
_RATE_LIMIT = r"rate.?limit|throttl|too many requests|please wait|per (min|hour|day)|quota"
# More than a whole minute's allowance: waiting cannot help, only a shorter prompt.
_OVER_ALLOWANCE = r"request too large"
_PROMPT_TOKENS = (
    r"n_prompt_tokens\W+(\d+)",
    r"(\d+) (?:in the messages|of text input)",
    r"(?:resulted in|too long:|token count(?: of)?|context limit:|input length) \(?(\d+)",
    r"(?:request|prompt) (?:contains|has) (\d+)|input \((\d+) tokens",
    r"requested:? (?:about )?(\d+)",
)
_WINDOW = (
    r"n_ctx\W+(\d+)",
    r"(?:context (?:length|size|window)|maximum [a-z ]{0,14}length|tokens allowed|limit)"
    r"(?: is| of|:)?(?: only)? \(?(\d+)(?!\d| \+)",
    r"\d+ (?:tokens )?> (\d+)",
    r"\[1, ?(\d+)\]|(\d+) maximum context",
)
# In an error that comes inside a stream, where no status says whether it will pass.
_PASSING = (
    rf"overloaded|{_RATE_LIMIT}|unavailable|(api|server|timeout)_error|internal server error"
    r'|insufficient_system_resource|network_error|"code":"?(429|5\d\d)\b'
)
_NO_TOOLS = (
    r"(not|n't|no endpoints found that) support (tool|function)|requires --jinja"
    r"|(tools?|tool.(use|calling)|function.call\w*)\W+(is|are) not (supported|enabled)"
    r"|tools with reasoning_effort|tool choice requires"
    r"|(unsupported param|unknown field)\S*\W+tools"
)
_NO_IMAGES = (
    r"(not|n't|no endpoints found that) support.{0,30}(image|vision|multi.?modal)|mmproj"
    r"|\b(image|vision|multi.?modal).{0,40}(not|only) (supported|enabled)|not a multi.?modal"
    r"|unknown variant\W+image|content.{0,40}(must|should) be a .*string"
)
_NO_CREDIT = r"insufficient_quota|credit balance|insufficient credits"
_BAD_KEY = r"api.key.(not.valid|invalid)|valid api key"

_KEY_ADVICE = phrase("Check the API key, or set the model up again.")
_ADDRESS_ADVICE = phrase("Check the model's name and base_url.")


class ServerError(ModelError):
    """An HTTP status or a failed connection, with what decides whether to try again."""

    def __init__(self, message: str, status: int = 0, *, passing: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.passing = passing
        self.wait: float | None = None  # seconds that the server asked for


class ImagesUnsupportedError(ServerError):
    """The model refuses any request that has an image."""


def redacted(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        # A placeholder key such as "x" is no secret inside other words.
        edge = "" if len(secret) >= 8 else r"\b"
        text = re.sub(edge + re.escape(secret) + edge, "[key]", text)
    return re.sub(r"\b(sk-|AIza)[\w*.-]{8,}", "[key]", text)  # also when partly masked


def failure(where: str, status: int, body: str, secrets: Iterable[str]) -> ModelError:
    """The error for a response's body, or for one frame of a stream (status 200)."""
    said = redacted(storable(_message(body)), secrets)
    evidence = f"{said}\n{body[:MAX_ERROR_BYTES]}".lower()
    said = one_line(said, 400).rstrip(".")
    detail = f": {said}." if said else "."
    if _is_overflow(status, evidence):
        return ContextOverflowError(
            phrase(
                "The conversation is too long for the model at {where}{detail}",
                where=where,
                detail=detail,
            ),
            _number(_PROMPT_TOKENS, evidence),
            _number(_WINDOW, evidence),
        )
    if re.search(_NO_TOOLS, evidence):
        return ToolsUnsupportedError(
            phrase("The model at {where} cannot use tools{detail}", where=where, detail=detail)
        )
    if re.search(_NO_IMAGES, evidence):
        return ImagesUnsupportedError(
            phrase("{where} refused the request{detail}", where=where, detail=detail), status
        )
    if status == 200:
        passing = re.search(_PASSING, evidence) and not re.search(_NO_CREDIT, evidence)
        message = phrase(
            "{where} broke off the reply{detail} Try again.", where=where, detail=detail
        )
        return ServerError(message, status, passing=bool(passing))
    problem, advice, passing = _diagnosis(where, status, evidence)
    told = phrase(
        "{problem} (HTTP {status}){detail}", problem=problem, status=status, detail=detail
    )
    return ServerError(in_sequence(" ", filter(None, [told, advice])), status, passing=passing)


def _is_overflow(status: int, evidence: str) -> bool:
    if status in (401, 402, 413):
        return status == 413
    if status == 429 or re.search(_RATE_LIMIT, evidence):
        return bool(re.search(_OVER_ALLOWANCE, evidence))
    return bool(
        re.search(_OVERFLOW, evidence) or (status == 400 and re.search(_TOO_MANY, evidence))
    )


def _diagnosis(where: str, status: int, evidence: str) -> tuple[str, str, bool]:
    if status == 402 or re.search(_NO_CREDIT, evidence):
        return (
            phrase("{where} says that the account is out of credit", where=where),
            phrase("Add credit, or use another model."),
            False,
        )
    if "anthropic-workspace-id" in evidence:
        return (
            phrase("{where} refused access", where=where),
            phrase("Add that header to the model's `headers` in config.toml."),
            False,
        )
    if status in (401, 403) or re.search(_BAD_KEY, evidence):
        return phrase("{where} refused access", where=where), _KEY_ADVICE, False
    if status == 404:
        return phrase("{where} has no such model or path", where=where), _ADDRESS_ADVICE, False
    if status < 400:
        return (
            phrase("{where} points to another address", where=where),
            phrase("Put the final address in base_url."),
            False,
        )
    if status == 429:
        return (
            phrase("{where} is limiting requests", where=where),
            phrase("Wait a little and try again."),
            True,
        )
    if status in (408, 409) or status >= 500:
        return (
            phrase("{where} is busy or failing", where=where),
            phrase("Try again in a moment."),
            True,
        )
    return phrase("{where} refused the request", where=where), "", False


def _message(body: str) -> str:
    """The sentence inside an error body. Ollama and OpenRouter nest other servers' bodies."""
    value: object = body
    for _ in range(10):
        if isinstance(value, list):
            value = value[0] if value else ""
        elif isinstance(value, dict):
            inner = value.get("metadata")
            found = (inner.get("raw") if isinstance(inner, dict) else None,)
            names = ("error", "message", "detail", "msg", "type", "code")
            value = next(filter(None, (*found, *map(value.get, names))), "")
        elif isinstance(value, str) and value.lstrip().startswith(("{", "[")):
            try:
                value = json.loads(value)
            except (ValueError, RecursionError):
                break
        else:
            break
    text = value if isinstance(value, str) else ""
    if text.lstrip().startswith("<"):  # a proxy's web page
        title = re.search(r"<title>([^<]*)", text, re.IGNORECASE)
        return title[1] if title else ""
    return text[:MAX_ERROR_BYTES]


def _number(patterns: Iterable[str], text: str) -> int | None:
    text = re.sub(r"\d{10,}", "", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))
    found = next(filter(None, (re.search(pattern, text) for pattern in patterns)), None)
    return (int(found[found.lastindex or 0]) or None) if found else None
