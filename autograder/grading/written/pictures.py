"""Make a student's picture fit to store and show: PNG or JPEG, and of a modest size."""

from __future__ import annotations

import base64
import io
import warnings

KEPT_AS_IS_BYTES = 1_100_000
MAX_BYTES = 8_000_000
MAX_PIXELS = 40_000_000
LONGEST_SIDE = 2000

_MEDIA_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}
# Pillow hands some other formats, such as EPS, to outside programs.
_READABLE = ("PNG", "JPEG", "GIF", "WEBP", "BMP")


class UnreadablePicture(Exception):
    """The message is the reason, worded to follow "because"."""


def from_base64(text: str) -> bytes:
    """Return the bytes that `text` encodes, or none if it is damaged."""
    try:
        return base64.b64decode(text + "==")
    except ValueError:
        return b""


def showable_picture(data: bytes) -> tuple[str, str]:
    """Return a picture's media type and base64. A large one is scaled down."""
    media_type = next((kind for magic, kind in _MEDIA_TYPES.items() if data.startswith(magic)), "")
    if not media_type or len(data) > KEPT_AS_IS_BYTES:
        try:
            data, media_type = _scaled_jpeg(data), "image/jpeg"
        except Exception:  # each of Pillow's decoders has errors of its own
            if not media_type:
                raise UnreadablePicture("it is not a PNG, JPEG, GIF, WebP or BMP picture") from None
            if len(data) > MAX_BYTES:
                raise UnreadablePicture("it is too large") from None
    return media_type, base64.b64encode(data).decode()


def _scaled_jpeg(data: bytes) -> bytes:
    from PIL import Image, ImageOps

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the number of pixels, which is checked here
        picture: Image.Image = Image.open(io.BytesIO(data), formats=_READABLE)
    picture.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
    if picture.width * picture.height > MAX_PIXELS:
        raise ValueError("too many pixels")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    buffer = io.BytesIO()
    on_white.convert("RGB").save(buffer, "JPEG", quality=80)
    return buffer.getvalue()
