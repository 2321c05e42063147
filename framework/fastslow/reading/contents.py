"""What format a file has, and its content. Suffixes are not trusted: many an .xls file is text."""

import bz2
import codecs
import gzip
import json
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fastslow.base.errors import DataError

_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh9": bz2, b"\xfd7zXZ": lzma}
#: How the formats that are read start, and then those that are not.
_READ = {
    "Parquet": rb"PAR1",
    "workbook": rb"\xd0\xcf\x11\xe0|PK\x03\x04",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "R": rb"RD[AX][23]\n|X\n\0\0\0|A\n[23]\n\d{6}\n",
}
_NOT_READ = {
    "a MATLAB file": rb"MATLAB \d",
    "an HDF5 file": rb"\x89HDF",
    "an SQLite database": rb"SQLite format",
    "a Feather file": rb"ARROW1|FEA1",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*",
    "a NumPy file": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "a PDF": rb"%PDF",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8",
    "HTML or XML": rb"(\xef\xbb\xbf)?\s*<(?i:\?xml|!doctype|html|table)",
}
#: Enough to tell a format, and to find the column names.
START = 1 << 18
_UTF8_LETTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}")


@contextmanager
def readable(path: object) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"Cannot read {path}: {cause}.") from error


def content_of(path: Path, most: int = -1) -> bytes:
    """A file's bytes, unpacked if they are compressed."""
    with readable(path), path.open("rb") as stream:
        packing = [module for sign, module in _PACKED.items() if stream.peek().startswith(sign)]
        return bytes((packing[0].open(stream) if packing else stream).read(most))


def format_of(content: bytes) -> str:
    """A format that is read, "text", or what else the content is."""
    for name, sign in (_READ | _NOT_READ).items():
        if re.match(sign, content):
            return name
    start = content[:2000]
    controls = len(re.findall(rb"[\0-\x08\x0e-\x19]", start))
    is_binary = json.detect_encoding(start).startswith("utf-8") and controls > 2 + len(start) / 25
    return "binary data" if is_binary else "text"


def is_read(kind: str) -> bool:
    return kind == "text" or kind in _READ


def to_utf8(content: bytes, source: str, encoding: str | None) -> bytes:
    """Text is Unicode if anything in it says so, and else what Western Windows writes."""
    codec = encoding or json.detect_encoding(content)
    if codec == "utf-8" and content.isascii():  # A large log is spared two copies.
        return content
    if not encoding and codec == "utf-8" and not _UTF8_LETTER.search(content):
        codec = "cp1252"
    try:
        # The start of a longer file may end inside a letter.
        text = codecs.getincrementaldecoder(codec)().decode(content, len(content) != START)
        return text.removeprefix("\ufeff").encode()
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding.replace("charmap", codec))
        raise DataError(
            f"{source}, line {len(re.findall(r'\r\n?|\n', before)) + 1}: the byte "
            f"{error.object[error.start]:#x} cannot be read as {codec.removesuffix('-sig')}. Mend "
            "that line or, if the whole file is in another code page, give encoding= (--encoding)."
        ) from error
    except (LookupError, TypeError, ValueError) as error:
        raise DataError(f"{source} cannot be read as {codec}: {error}.") from error
