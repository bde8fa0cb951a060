"""Ways of recording, and what their events count in the timing model."""

import re
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fixtures.perfdata import Event, Group

Weights = tuple[float, ...]


def _count(*kinds: int, rate: float = 1) -> Weights:
    return tuple(rate * (kind in kinds) for kind in range(6))


# The kinds of slot, in the order of pmu/trace.h.
_RETIRING, _BANDWIDTH, _CORE, _LATENCY, _BAD, _MEMORY = _ALL = range(6)
LEVEL_1 = {
    "retiring": _count(_RETIRING),
    "frontend_bound": _count(_BANDWIDTH, _LATENCY),
    "bad_speculation": _count(_BAD),
    "backend_bound": _count(_CORE, _MEMORY),
}
_CYCLES = _count(*_ALL, rate=1 / 6)
_HEAVY = _count(_RETIRING, rate=1 / 50)
_EMPTY_CYCLES = _count(_LATENCY, rate=1 / 6)


@dataclass(frozen=True)
class Cpu:
    model: str
    cpuid: str
    events: dict[int, Weights]  # by encoding
    register: Sequence[int] = ()  # the events that Intel's metrics register gives


ZEN_4 = Cpu(
    "zen4",
    "AuthenticAMD,25,17,1",
    {
        0x76: _CYCLES,
        0xC0: LEVEL_1["retiring"],
        0xC1: LEVEL_1["retiring"],
        0x1000001A0: LEVEL_1["frontend_bound"],
        0x7AA: _count(_RETIRING, _BAD),
        0x100001EA0: LEVEL_1["backend_bound"],
        0x1000060A0: _count(),
        0x1000000C2: _HEAVY,
        0x1060001A0: _EMPTY_CYCLES,
        0xC3: _count(_BAD, rate=1 / 72),
        0x96: _count(),
        0x2D6: _count(_CORE, _MEMORY, rate=1 / 6),
        0xA2D6: _count(_MEMORY, rate=1 / 6),
    },
)
SAPPHIRE_RAPIDS = Cpu(
    "sapphirerapids",
    "GenuineIntel,6,143,8",
    {
        0x3C: _CYCLES,
        0xC0: LEVEL_1["retiring"],
        0x1A4: _count(*_ALL),
        0x2C2: LEVEL_1["retiring"],
        0x19C: LEVEL_1["frontend_bound"],
        0x10AD: _count(),
        0x2A4: LEVEL_1["backend_bound"],
        0x1C2: _HEAVY,
        0x600019C: _EMPTY_CYCLES,
        0x8A4: _count(_BAD),
        0x10A4: _count(_MEMORY),
        0x400: _count(*_ALL),
        0x8000: LEVEL_1["retiring"],
        0x8100: LEVEL_1["bad_speculation"],
        0x8200: LEVEL_1["frontend_bound"],
        0x8300: LEVEL_1["backend_bound"],
        0x8400: _HEAVY,
        0x8500: _count(_BAD),
        0x8600: _count(_LATENCY),
        0x8700: _count(_MEMORY),
    },
    register=range(0x8000, 0x8800, 0x100),
)


@dataclass(frozen=True)
class Method:
    """Its groups take turns on the counters, unless each is a lone event."""

    name: str
    cpu: Cpu
    groups: Sequence[Group]


def _event(config: int, period: int = 0, frequency: bool = False) -> Event:
    return Event(f"r{config:x}", config=config, period=period, frequency=frequency)


def _parsed(group: str) -> Group:
    members = re.findall(r"r([0-9a-f]+)/(?:[^/]*period=(\d+))?[^/]*/", group)
    events = [_event(int(config, 16), int(period or 0)) for config, period in members]
    return Group(events, read="S" in group.rpartition("}")[2], inherit=True)


def _planned(tdreport: Path, cpu: Cpu, method: str) -> Method:
    options = ["record", "--dry-run", "--model", cpu.model, "--method", method, "--", "app"]
    line = subprocess.run([tdreport, *options], capture_output=True, text=True, check=True).stdout
    words = shlex.split(line)
    groups = [_parsed(word) for option, word in zip(words, words[1:]) if option == "-e"]
    return Method(method, cpu, groups)


def methods(tdreport: Path) -> list[Method]:
    """What `tdreport record` plans, and what people type, at perf's default frequency."""
    zen = [0x76, 0xC1, 0x1000001A0, 0x7AA, 0x100001EA0]
    intel = [_event(0x400), _event(0x3C, 4000, True), *map(_event, range(0x8000, 0x8400, 0x100))]
    cpus = (ZEN_4, SAPPHIRE_RAPIDS)
    return [
        *(_planned(tdreport, cpu, method) for method in ("events", "leader") for cpu in cpus),
        Method(
            "-F :S", ZEN_4, [Group([_event(0x76, 4000, True), *map(_event, zen[1:])], True, True)]
        ),
        Method("-F :S", SAPPHIRE_RAPIDS, [Group(intel, True, True)]),
        Method("-F ungrouped", ZEN_4, [Group([_event(c, 4000, True)], False) for c in zen]),
    ]
