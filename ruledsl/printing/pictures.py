"""Reads the pictures that cards name."""

from __future__ import annotations

import io
import os
import warnings
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from attrs import field, frozen
from PIL import Image, ImageOps, UnidentifiedImageError

from ruledsl import limits
from ruledsl.diagnostics import suggest
from ruledsl.project.files import Unreadable, read_bytes

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
_LONGEST_SIDE = 900
"""More than 300 dots to the inch, at the width of a card."""


@frozen
class Picture:
    jpeg: bytes = field(repr=False)
    size: tuple[int, int]


def find_picture(paths: Mapping[str, Path], name: str) -> Path:
    """`name` starts where those of the rule files in `paths` do. As in `find`, letter case is ignored."""
    named = PurePosixPath(name)
    folders = {PurePosixPath(file).parent: path.parent for file, path in paths.items()}
    start = next((each for each in named.parents if each in folders), None)
    path = Path(name) if start is None else folders[start] / named.relative_to(start)
    try:
        beside = os.listdir(path.parent)
    except (OSError, ValueError):
        beside = []
    alike = [each for each in beside if each.casefold() == path.name.casefold()]
    if not alike and not os.path.exists(path):
        raise Unreadable(f"there is no file {name}", suggest(path.name, beside) or "Save it there.")
    real = Path(os.path.realpath(path if os.path.exists(path) else path.with_name(alike[0])))
    if not any(real.is_relative_to(folder) for folder in folders.values()):
        raise Unreadable(f"{name} leads outside the folder of the rules", "Put a copy of the picture there.")
    return real


def read_picture(path: Path, name: str) -> Picture:
    """Upright, on white, and no larger than a card needs. Messages call it `name`."""
    data = read_bytes(path, name, limits.PICTURE_BYTES)
    too_large = Unreadable(f"{name} has more than {limits.PICTURE_PIXELS:,} pixels", "Save it smaller.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            opened = Image.open(io.BytesIO(data), formats=_FORMATS)
            if opened.width * opened.height > limits.PICTURE_PIXELS:
                raise too_large
            opened.draft("RGB", (_LONGEST_SIDE, _LONGEST_SIDE))
            image = ImageOps.exif_transpose(opened) or opened
            if image.mode.startswith("I"):  # Converting would clip 16 bits of grey, and not scale them.
                image = image.convert("I").point(lambda grey: grey / 256)
            image = image.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise Unreadable(f"{name} is not a picture", "Save it as PNG, JPEG, GIF, WebP or BMP.") from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise Unreadable(f"{name} is damaged or cut off", "Save it again.") from None
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    flat, saved = Image.new("RGB", image.size, "white"), io.BytesIO()
    flat.paste(image, mask=image)
    flat.save(saved, "JPEG", quality=92, subsampling=0)
    return Picture(saved.getvalue(), flat.size)
