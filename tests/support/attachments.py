"""Files to attach, and the images that a request holds."""

import base64
import json
import re
from io import BytesIO

from PIL import Image

from sideroom.core.attachments import reading
from tests.support.core import store_of


def picture(colour="red", size=(64, 48), form="PNG", mode="RGB", **options):
    return saved(Image.new(mode, size, colour), form, **options)


def saved(image, form, **options):
    image.save(file := BytesIO(), form, **options)
    return file.getvalue()


async def attached(core, data, name="shot.png"):
    return await reading.from_bytes(store_of(core), name, data)


def image_bytes(body):
    """In any protocol, in order."""
    found = re.findall(r'[",]((?:iVBOR|/9j/)[\w+/=]+)"', json.dumps(body))
    return list(map(base64.b64decode, found))


def images_in(body):
    return [Image.open(BytesIO(data)) for data in image_bytes(body)]


def stored_files(home):
    """The hashes of the attached files, and of those that anything was made from."""
    return {path.name[:64] for path in [*home.glob("logs/files/*"), *home.glob("cache/*")]}
