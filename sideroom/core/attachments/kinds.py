"""Tells a file's kind by its first bytes, since a name can be wrong or missing."""

import re

PNG, JPEG = "image/png", "image/jpeg"
TEXT, HTML, PDF = "text/plain", "text/html", "application/pdf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
HWP, HWPX = "application/x-hwp", "application/hwp+zip"
ZIP, OLE = "application/zip", "application/x-ole-storage"  # what is inside tells the kind

_SIGNATURES = {
    PNG: rb"\x89PNG\r\n\x1a\n",
    JPEG: rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/heic": rb"\0\0..ftyp(hei[cxms]|hev[cx]|mif1|msf1)",
    PDF: rb"(\xef\xbb\xbf)?\s{0,1000}%PDF-",
    ZIP: rb"PK\x03\x04",
    OLE: rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
}
IMAGES = [kind for kind in _SIGNATURES if kind.startswith("image/")]


def by_signature(data: bytes) -> str | None:
    found = (kind for kind, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL))
    return next(found, None)
