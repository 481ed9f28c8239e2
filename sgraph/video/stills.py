"""A still image as a clip of one frame."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from sgraph.errors import VideoError
from sgraph.video import limits, metadata
from sgraph.video.types import Video

# Named, because Pillow would also hand PostScript to Ghostscript.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "PPM", "WEBP", "AVIF")
# A Motion JPEG stream begins with a whole JPEG, so only its name tells it from one.
_STREAM_SUFFIXES = (".mjpeg", ".mjpg")
_SIDEWAYS = (5, 6, 7, 8)


def open_still(path: Path) -> Video | None:
    """None if the file is not a still image."""
    if path.suffix.lower() in _STREAM_SUFFIXES:
        return None
    try:
        with _opened(path) as image:
            animated = getattr(image, "is_animated", False) and image.format != "MPO"
            if animated and image.format in ("GIF", "PNG"):
                return None
            limits.check_size(path, *image.size, limits.MAX_STILL_PIXELS)
            image.load()
            # Pillow turns a TIFF as it loads it, so size and orientation are read afterwards.
            exif = image.getexif()
            sideways = exif.get(ExifTags.Base.Orientation) in _SIDEWAYS
            width, height = image.size[::-1] if sideways else image.size
            tags = _tags(exif)
    except UnidentifiedImageError:
        return None
    notes = ("only the first of its pictures was read",) if animated else ()
    return Video(path, width, height, 0.0, metadata.recorded_at(tags), metadata.camera(tags), notes)


def read_still(video: Video, max_side: int) -> Image.Image:
    with _opened(video.path) as stored:
        stored.draft("RGB", (max_side, max_side))
        image = ImageOps.exif_transpose(stored)
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit grey to white.
        image = image.convert("I").point(lambda level: level / 257)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB").resize(video.size_within(max_side))


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    Image.init()
    try:
        # Given a name in place of a file, Pillow maps a sideways TIFF with the wrong shape.
        with path.open("rb") as file:
            # Our own limit is the lower one, and says more than Pillow's warning.
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                image = Image.open(file, formats=[name for name in _FORMATS if name in Image.OPEN])
            yield image
    except UnidentifiedImageError:
        raise
    except Image.DecompressionBombError as error:
        raise VideoError(
            f"{path.name} is past the limit of {limits.MAX_STILL_PIXELS / 1e6:.0f} megapixels "
            "(scale it down)"
        ) from error
    except (OSError, SyntaxError, ValueError, EOFError, IndexError) as error:
        raise VideoError(
            f"{path.name} is a truncated or damaged image (copy or export it again)"
        ) from error


def _tags(exif: Image.Exif) -> dict[str, str]:
    tags = {
        "make": str(exif.get(ExifTags.Base.Make, "")),
        "model": str(exif.get(ExifTags.Base.Model, "")),
    }
    details = exif.get_ifd(ExifTags.IFD.Exif)
    taken = details.get(ExifTags.Base.DateTimeOriginal)
    zone = details.get(ExifTags.Base.OffsetTimeOriginal)
    # EXIF keeps local time, which is no moment at all without its zone.
    if taken and zone:
        tags["creation_time"] = f"{str(taken).replace(':', '-', 2)}{zone}"
    return tags
