"""Puts images into a request as it leaves, and takes out those that cannot be sent."""

import base64
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing

from sideroom.core.attachments import kinds, pictures
from sideroom.core.domain.errors import ImagesLeftOutError
from sideroom.core.domain.phrases import message_of, phrase
from sideroom.core.domain.progress import OnWarning
from sideroom.core.domain.text import one_line
from sideroom.core.models.budget import Budget
from sideroom.core.models.providers import history
from sideroom.core.models.providers.failures import ImagesUnsupportedError, ServerError
from sideroom.core.models.providers.types import ImagePart, Message, Request, StreamEvent
from sideroom.core.models.registry import ModelRegistry
from sideroom.core.storage.home import Home

NOT_SHOWN = "[You cannot see the images of: {}. Do not guess what they show; say so if it matters.]"

_BAD_REQUEST = (400, 415, 422)
_CRASHED = 500

Events = AsyncGenerator[StreamEvent, None]


async def stream(
    models: ModelRegistry,
    budget: Budget,
    request: Request,
    send: Callable[[Request], Events],
    warn: OnWarning,
) -> Events:
    """The reply. If the server refuses, earlier images are left out, and then this turn's too.

    So no image can make every later request fail. The user is told of each that is left out.
    """
    name, traits = budget.model.name, budget.traits
    turn = history.turn_start(request.messages) - 1  # the user's last message
    blind = phrase("{name} cannot see images.", name=name)
    if await models.sees(budget.model):
        sent = await _loaded(models.home, request)
        cause = phrase("Their files are missing or damaged.")
    else:
        sent, cause = _without_images(request), blind
    while True:
        events = send(sent)
        try:
            first = await anext(events)
            break
        except ServerError as error:
            is_blind = isinstance(error, ImagesUnsupportedError)
            has_earlier = not is_blind and bool(images_in(sent.messages[:turn]))
            is_suspect = error.status in _BAD_REQUEST or "image" in str(error).lower()
            # An image can crash a local server. This turn's are kept, since it may be chance.
            is_suspect |= has_earlier and error.status == _CRASHED
            if not (images_in(sent.messages) and (is_blind or is_suspect)):
                raise
            traits.refused_images |= is_blind
            sent = _without_images(sent, turn if has_earlier else None)
            cause = blind if is_blind else message_of(error)
    async with aclosing(events):
        shown = {each.attachment.sha256 for each in images_in(sent.messages)}
        if unseen := [i for i in images_in(request.messages) if i.attachment.sha256 not in shown]:
            told = phrase(
                "Images were left out ({names}): {cause}",
                names=one_line(_names(unseen[::-1]), 80),
                cause=cause,
            )
            if told != traits.last_image_warning or images_in(request.messages[turn:]):
                warn(ImagesLeftOutError(told))
            traits.last_image_warning = told
        yield first
        async for event in events:
            yield event


def images_in(messages: Sequence[Message]) -> list[ImagePart]:
    return [image for message in messages for image in message.images]


async def _loaded(home: Home, request: Request) -> Request:
    """With the bytes of each image whose file is there."""
    found: dict[tuple[str, int], bytes] = {}
    for each in {i.attachment.sha256: i.attachment for i in images_in(request.messages)}.values():
        pages = ((each.sha256, picture.page) for picture in each.pictures)
        found |= zip(pages, await pictures.load(home, each), strict=False)

    def filled(image: ImagePart) -> ImagePart | None:
        data = found.get((image.attachment.sha256, image.picture.page), b"")
        kind = kinds.by_signature(data)
        return ImagePart(*image[:2], kind, base64.b64encode(data).decode()) if kind else None

    return request._replace(messages=_changed(request.messages, filled))


def _without_images(request: Request, end: int | None = None) -> Request:
    """In the messages before `end`, or in all, a note takes the images' place."""
    earlier = request.messages[:end]
    later = request.messages[len(earlier) :]
    return request._replace(messages=[*_changed(earlier, lambda _: None), *later])


def _names(images: Sequence[ImagePart]) -> str:
    return ", ".join(dict.fromkeys(image.attachment.name for image in images))


def _changed(
    messages: Sequence[Message], change: Callable[[ImagePart], ImagePart | None]
) -> list[Message]:
    changed = []
    for message in messages:
        if message.images:
            after = list(map(change, message.images))
            gone = [old for old, new in zip(message.images, after, strict=True) if new is None]
            note = f"\n\n{NOT_SHOWN.format(_names(gone))}" if gone else ""
            message = message._replace(text=message.text + note, images=list(filter(None, after)))
        changed.append(message)
    return changed
