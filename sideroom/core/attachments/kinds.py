"""Tells a file's kind by its first bytes, since a name can be wrong or missing."""

import re

PNG, JPEG = "image/png", "image/jpeg"

_SIGNATURES = {
    PNG: rb"\x89PNG\r\n\x1a\n",
    JPEG: rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/heic": rb"\0\0..ftyp(hei[cxms]|hev[cx]|mif1|msf1)",
}


def by_signature(data: bytes) -> str | None:
    found = (kind for kind, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL))
    return next(found, None)


def is_image(media_type: str | None) -> bool:
    return (media_type or "").startswith("image/")
