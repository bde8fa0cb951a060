"""A second reader of saved profiles, written from docs/formats.md alone."""

import ctypes
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

MAGIC = b"\x89TDP\r\n\x1a\n"
SUMMARY, LABELS, STACKS, FUNCTIONS = 1, 2, 7, 16
_HEADER = struct.Struct("<8sIQ")
_SECTION = struct.Struct("<IQ")


def sealed(sections: bytes, version: int = 2) -> bytes:
    start = _HEADER.pack(MAGIC, version, _HEADER.size + len(sections) + 4) + sections
    return start + struct.pack("<I", zlib.crc32(start))


def framed(section: int, body: bytes) -> bytes:
    return _SECTION.pack(section, len(body)) + body


def bodies(path: Path) -> dict[int, bytes]:
    data = path.read_bytes()
    assert data == sealed(data[_HEADER.size : -4])
    found, at = {}, _HEADER.size
    while at < len(data) - 4:
        section, size = _SECTION.unpack_from(data, at)
        at += _SECTION.size + size
        found[section] = data[at - size : at]
    return found


def unpacked(body: bytes) -> bytes:
    zstd = ctypes.CDLL("libzstd.so.1")
    frame = zstd.ZSTD_findFrameCompressedSize(body, len(body))
    content = ctypes.create_string_buffer(zstd.ZSTD_getFrameContentSize(body, len(body)))
    assert zstd.ZSTD_decompress(content, len(content), body, frame) == len(content)
    return content.raw


class Fields:
    def __init__(self, body: bytes) -> None:
        self._bytes = list(reversed(unpacked(body)))

    def __bool__(self) -> bool:
        return bool(self._bytes)

    def number(self) -> int:
        byte = self._bytes.pop()
        return byte if byte < 0x80 else byte - 0x80 + (self.number() << 7)

    def numbers(self, count: int) -> list[int]:
        return [self.number() for _ in range(count)]

    def text(self) -> str | None:
        return bytes(iter(self._bytes.pop, 0)).decode() if self.number() else None


def _event_names(summary: Fields) -> Iterator[str | None]:
    for _ in range(5):
        summary.text()
    summary.numbers(5)
    for _ in range(summary.number()):
        yield summary.text()
        summary.text()
        summary.numbers(11)


def event_totals(path: Path) -> dict[str | None, int]:
    summary = Fields(bodies(path)[SUMMARY])
    totals = {}
    for name in list(_event_names(summary)):
        totals[name] = summary.numbers(5)[0]
        summary.numbers(summary.number())
    return totals


def symbols(path: Path) -> list[str | None]:
    labels, found = Fields(bodies(path)[LABELS]), []
    while labels:
        found.append([labels.text() for _ in range(5)][0])
        labels.numbers(2)
    return found


def _set_bits(mask: int) -> list[int]:
    return [bit for bit in range(64) if mask >> bit & 1]


def _cell(tally: Fields, width: int) -> dict[int, int]:
    words = {}
    for start in range(0, width, 64):
        words.update({start + bit: tally.number() for bit in _set_bits(tally.number())})
    return words


def function_totals(path: Path, n_events: int) -> dict[str | None, list[int]]:
    """For a recording of one `:S` group: each function's windows, and its count of each event."""
    tally, names, totals = Fields(bodies(path)[FUNCTIONS]), symbols(path), {}
    for key in range(tally.number()):
        name = names[tally.numbers(2)[1]] if key else None
        cells = [_cell(tally, 3 * (1 + n_events) + 2) for _ in _set_bits(tally.number())]
        totals[name] = [sum(cell.get(i, 0) for cell in cells) for i in range(1 + n_events)]
    assert not tally
    return totals
