"""A second reader of saved profiles, written from docs/formats.md alone."""

import ctypes
import itertools
import struct
import zlib
from pathlib import Path
from typing import Any

MAGIC = b"\x89TDP\r\n\x1a\n"
_HEADER = struct.Struct("<8sIQ")
_SECTION = struct.Struct("<IQ")
_NUMBER, _STEP, _TEXT = range(3)

Row = dict[str, Any]


def sealed(sections: bytes, version: int = 2) -> bytes:
    start = _HEADER.pack(MAGIC, version, _HEADER.size + len(sections) + 4) + sections
    return start + struct.pack("<I", zlib.crc32(start))


def rewrite(path: Path, sections: dict[str, bytes], version: int = 2) -> Path:
    framed = (
        _SECTION.pack(len(name), len(body)) + name.encode() + body
        for name, body in sections.items()
    )
    path.write_bytes(sealed(b"".join(framed), version))
    return path


def bodies(path: Path) -> dict[str, bytes]:
    data = path.read_bytes()
    assert data == sealed(data[_HEADER.size : -4])
    found, at = {}, _HEADER.size
    while at < len(data) - 4:
        name_size, size = _SECTION.unpack_from(data, at)
        names = data[at + _SECTION.size :][:name_size].decode()
        at += _SECTION.size + name_size + size
        found.update(dict.fromkeys(names.split(";"), data[at - size : at]))
    return found


def unpacked(body: bytes) -> bytes:
    zstd = ctypes.CDLL("libzstd.so.1")
    frame = zstd.ZSTD_findFrameCompressedSize(body, len(body))
    content = ctypes.create_string_buffer(zstd.ZSTD_getFrameContentSize(body, len(body)))
    assert zstd.ZSTD_decompress(content, len(content), body, frame) == len(content)
    return content.raw


def packed(content: bytes) -> bytes:
    room = ctypes.create_string_buffer(2 * len(content) + 100)
    size = ctypes.CDLL("libzstd.so.1").ZSTD_compress(room, len(room), content, len(content), 1)
    return room.raw[:size].ljust(len(content) // 32, b"\0")


class Numbers:
    def __init__(self, content: bytes) -> None:
        self._bytes = list(reversed(content))

    def __bool__(self) -> bool:
        return bool(self._bytes)

    def next(self) -> int:
        byte = self._bytes.pop()
        return byte if byte < 0x80 else byte - 0x80 + (self.next() << 7)

    def plane(self, kind: int, n_rows: int) -> list[int]:
        divisor, part = self.next(), Numbers(bytes(self._bytes.pop() for _ in range(self.next())))
        numbers = [divisor and divisor * part.next() for _ in range(n_rows)]
        if kind == _NUMBER:
            return numbers
        steps = (number >> 1 ^ -(number & 1) for number in numbers)
        return [value % 2**64 for value in itertools.accumulate(steps)]


class Profile:
    def __init__(self, path: Path) -> None:
        self.sections = bodies(path)
        texts = unpacked(self.sections["texts"]).decode(errors="replace").split("\0")[:-1]
        self.texts = [None, *texts]

    def tables(self, section: str) -> dict[str, list[Row]]:
        """A column of several values gives a list. One that holds only zeros may be absent."""
        content, tables = Numbers(unpacked(self.sections[section])), {}
        while content:
            name, n_rows = self.texts[content.next()], content.next()
            tables[name] = rows = [{} for _ in range(n_rows)]
            while column := self.texts[content.next()]:
                kind, width = content.next(), content.next()
                for row, *values in zip(rows, *(content.plane(kind, n_rows) for _ in range(width))):
                    values = [self.texts[value] for value in values] if kind == _TEXT else values
                    row[column] = values if width > 1 else values[0]
        return tables

    def counts(self, dimensions: str) -> list[tuple[list[Row], Row]]:
        """For each key that has counts: the labels from the root down to it, and its sums."""
        tables, paths = self.tables(f"counts by {dimensions}"), [[]]
        for key in tables["keys"]:
            paths.append([*paths[-key["up"]], tables["labels"][key.get("label", 0)]])
        return [(paths[row["key"]], row) for row in tables["counts"]]
