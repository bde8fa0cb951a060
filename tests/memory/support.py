"""Made-up memory samples on a compiled program, with the truth kept beside them."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fixtures.memory import intel_loads, intel_stores, source
from fixtures.perfdata import PID, Group, Recording
from tests.harness import Json
from tests.report.scripted import SAPPHIRE_RAPIDS
from tests.symbols.support import BASE, build, load, tool

PROGRAMS = Path(__file__).parent / "programs"
LOADS_AND_STORES = [Group([intel_loads(30)], read=False), Group([intel_stores()], read=False)]
LATENCIES = {"l1": 34, "fill_buffer": 60, "l2": 40, "l3": 110, "dram": 300}
LATENCIES |= {"remote_cache": 350, "remote_dram": 520}
HEAP = BASE + 0x7000_0000


@dataclass(frozen=True)
class Access:
    site: str  # the variable that the line in solver.c reads
    data: str
    offset: int = 0
    level: str = "dram"
    latency: int = 300
    tid: int = PID
    pid: int = PID
    store: bool = False
    hitm: bool = False
    tlb_miss: bool = False


class Solver:
    FUNCTIONS = {"matrix": "multiply", "vector": "multiply", "weights": "weigh"}
    FUNCTIONS |= {"counts": "count", "total": "main"}

    def __init__(self, folder: Path, *flags: str) -> None:
        self.folder = folder
        self.path = build(folder / "solver", "-O1", "-g", "-pie", "-fPIE", *flags, self.source)
        symbols = (line.split() for line in tool("nm", self.path).splitlines())
        self.symbols = {words[2]: int(words[0], 16) for words in symbols if len(words) == 3}
        self.symbols["[heap]"] = HEAP - BASE
        self.lines = {
            found[1]: number
            for number, text in enumerate(self.source.read_text().splitlines(), 1)
            if (found := re.search(r"reads (\w+)", text))
        }
        self.sites, line = {}, 0
        for text in tool("objdump", "-dl", "--no-show-raw-insn", self.path).splitlines():
            if found := re.search(r"solver\.c:(\d+)", text):
                line = int(found[1])
            elif found := re.match(r" +(\w+):\t(?!lea|nop).*\(%r", text):
                self.sites.setdefault(line, int(found[1], 16))
        self.sites = {name: self.sites[line] for name, line in self.lines.items()}

    source = PROGRAMS / "solver.c"

    def begin(self, groups: Sequence[Group] = LOADS_AND_STORES) -> Recording:
        """It maps the code and the heap. Variables need no mapping of their own."""
        recording = Recording(groups, SAPPHIRE_RAPIDS)
        recording.comm("solver", exec=True)
        load(recording, self.path)
        recording.mmap("[heap]", HEAP, 1 << 20, data=True)
        return recording

    def stack(self, site: str) -> list[int]:
        callers = [] if site == "total" else [BASE + self.sites["total"] + 1]
        return [BASE + self.sites[site], *callers]

    def add(
        self, recording: Recording, access: Access, loads: int = 0, code: int = 0, **where: Any
    ) -> None:
        """`loads` is the number of that event, which that of the stores follows. `code`, if any,
        is an address to sample in place of the site."""
        recording.sample(
            code or self.stack(access.site),
            event=loads + access.store,
            address=BASE + self.symbols[access.data] + access.offset,
            weight=access.latency,
            source=source(
                access.level, store=access.store, hitm=access.hitm, tlb_miss=access.tlb_miss
            ),
            pid=access.pid,
            tid=access.tid,
            cpu=access.tid % 4,
            **where,
        )

    def record(self, accesses: Iterable[Access], name: str = "perf") -> Path:
        recording = self.begin()
        for access in accesses:
            self.add(recording, access)
        return recording.write(self.folder / f"{name}.data")


def write_to(access: Access) -> Access:
    return replace(access, level="l1", latency=0, store=True, hitm=False)


def typical(count: int = 1500, seed: int = 1) -> list[Access]:
    """The matrix is far away, and four threads count in one cache line."""
    rng, accesses = random.Random(seed), []
    for _ in range(count):
        site = rng.choices(["matrix", "vector", "weights", "counts", "total"], [8, 3, 3, 2, 1])[0]
        thread = rng.randrange(4)
        levels = list(LATENCIES)[3:] if site == "matrix" else list(LATENCIES)[:4]
        level = "l3" if site == "counts" else rng.choice(levels)
        access = Access(
            site,
            "[heap]" if site == "total" else site,
            16 * thread if site == "counts" else 8 * rng.randrange(128),
            level,
            round(LATENCIES[level] * rng.lognormvariate(0.1, 0.3)),
            PID + thread,
            hitm=site == "counts",
            tlb_miss=site == "matrix" and rng.random() < 0.3,
        )
        accesses.append(write_to(access) if site == "counts" and rng.random() < 0.4 else access)
    return accesses


def levels_of(accesses: Iterable[Access]) -> Json:
    levels: Json = {}
    for access in accesses:
        sums = levels.setdefault(access.level, {"samples": 0, "latency": 0})
        sums["samples"] += 1
        sums["latency"] += access.latency
    return levels
