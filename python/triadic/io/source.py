"""A file's bytes and text."""

import bz2
import gzip
import lzma
import mmap
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import webencodings

from .._advice import Refusal

#: A file may unpack to this many times its size, or to `ALWAYS_ALLOWED` bytes if that is more.
MAX_EXPANSION = 200
ALWAYS_ALLOWED = 256 * 2**20
LARGE_FILE = 2**24

Content = bytes | mmap.mmap


def _open_zip(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if len(names) != 1:
            raise ValueError(f"the archive holds {len(names)} files, not one; unpack it first")
        return archive.open(names[0])


OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(path, compression="zstd"),
    ".zip": _open_zip,
}


def extension(path: Path) -> str:
    """Return the extension in lower case, passing over that of a compression."""
    return (Path(path.stem) if path.suffix.lower() in OPENERS else path).suffix.lower()


def check_unpacked_size(unpacked: int, packed: int) -> None:
    if unpacked > max(ALWAYS_ALLOWED, MAX_EXPANSION * packed):
        raise ValueError(
            f"it unpacks to over {MAX_EXPANSION} times its size; unpack it first if that is right"
        )


def _read_plain(path: Path) -> Content:
    """A large file is mapped, as a copy would take as much memory again, and a tenth of the time."""
    if path.stat().st_size < LARGE_FILE:
        return path.read_bytes()
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def read_bytes(path: Path) -> Content:
    """Return the file's content, unpacked if its extension names a compression."""
    opener = OPENERS.get(path.suffix.lower())
    if opener is None:
        return _read_plain(path)
    packed, content = path.stat().st_size, bytearray()
    try:
        with opener(path) as stream:
            while chunk := stream.read(2**22):
                content += chunk
                check_unpacked_size(len(content), packed)
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise ValueError(f"cannot unpack it: {error}") from error
    return bytes(content)


def read_utf8(path: Path, encoding: str) -> bytes:
    return as_utf8(read_bytes(path), encoding)[:]


def as_utf8(content: Content, encoding: str) -> Content:
    """Return a file's text, as UTF-8. A byte-order mark overrides `encoding`, as in a browser."""
    advice = "name the file's encoding, such as"
    choices = {"encoding": "windows-1252"}, {"encoding": "utf-16le"}
    try:
        if encoding != "utf-8" or np.frombuffer(content, np.uint8).max(initial=0) > 127:
            content = webencodings.decode(content[:], encoding, errors="strict")[0].encode()
    except UnicodeDecodeError as error:
        raise Refusal(f"byte {error.start + 1:,} is not {error.encoding} text; {advice}", *choices) from error
    except LookupError as error:
        raise Refusal(f"there is no encoding {encoding!r}; {advice}", *choices) from error
    if content.find(b"\0") >= 0:
        raise Refusal(f"it holds zero bytes, so it is not {encoding} text; {advice}", *choices)
    return content
