"""A recording for each vendor, with every data source that Linux's driver for it gives."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from fixtures import memory, spe
from fixtures.perfdata import ADDRESS, DATA_SOURCE, RAW, WEIGHT, Event, Group, Machine, Recording

CODE, DATA = 0x400000, 0x600000

# The parts of perf_mem_data_src.
LOAD, STORE = 2, 4
NA, HIT, MISS, L1, LFB, L2, L3, RAM, RAM1, RAM2, CACHE1, CACHE2, IO, UNCACHED = (
    1 << bit for bit in range(5, 19)
)
SNOOP_NONE, SNOOP_HIT, SNOOP_MISS, HITM = (1 << bit for bit in range(20, 24))
LOCKED, REMOTE, FORWARD = 1 << 25, 1 << 37, 1 << 38
TLB_HIT, TLB_MISS = 0x1A << 26, 0x14 << 26
N1, N2, N3, N4, N_CXL, N_IO, N_CACHE, N_LFB, N_RAM, N_PMEM, N_NA = (
    number << 33 for number in (1, 2, 3, 4, 9, 10, 11, 12, 13, 14, 15)
)
SAME_NODE, SAME_SOCKET, SAME_BOARD, OTHER_BOARD = (hops << 43 for hops in range(1, 5))

NEAR = [HIT | L1 | N1, HIT | L2 | N2, HIT | L3 | N3]
INTEL = [MISS | N3, *NEAR, HIT | LFB | N_LFB, HIT | L3 | N3 | HITM, HIT | RAM | N_RAM]
INTEL += [HIT | IO | N_NA, HIT | UNCACHED | N_NA]
HASWELL = INTEL + [HIT | CACHE1 | REMOTE | N3 | snoop for snoop in (SNOOP_HIT, HITM)]
HASWELL += [HIT | RAM1 | REMOTE | N3, HIT | RAM1 | REMOTE | N_RAM]
SKYLAKE = INTEL + [HIT | number | far for number in (N4, N_PMEM) for far in (0, REMOTE)]
SKYLAKE += [HIT | N_RAM | REMOTE, HIT | N_CACHE | REMOTE | FORWARD, HIT | N_CACHE | REMOTE | HITM]
BEFORE_NUMBERS = [MISS | L3, *(HIT | bit for bit in (L1, LFB, L2, L3, RAM, RAM1, CACHE1, IO))]
IBS_6_1 = [HIT | bit for bit in (L1, LFB, L2, L3, L3 | CACHE1, CACHE1, CACHE2, RAM, RAM1, UNCACHED)]
IBS_6_1 += [NA, N_PMEM, N_CXL | REMOTE | SAME_SOCKET, IO | N_IO, HIT | L3 | HITM]
IBS_6_5 = NEAR + [HIT | L3 | CACHE1 | N_CACHE | SAME_NODE, HIT | RAM | N_RAM, NA | N_NA]
IBS_6_5 += [HIT | CACHE1 | N_CACHE | REMOTE | SAME_NODE | HITM]
IBS_6_5 += [
    HIT | CACHE2 | N_CACHE | REMOTE | SAME_SOCKET,
    HIT | RAM1 | N_RAM | REMOTE | SAME_SOCKET,
]
POWER9 = NEAR + [HIT | RAM, HIT | RAM1, HIT | RAM2, HIT | CACHE2 | HITM, MISS | L1]
POWER9 += [HIT | L2 | N2 | REMOTE | SAME_NODE | HITM, HIT | L3 | N3 | REMOTE | SAME_NODE]
POWER10 = POWER9[-3:] + NEAR + [HIT | RAM | N_RAM, HIT | N_PMEM, HIT | N_PMEM | REMOTE]
POWER10 += [HIT | RAM1 | N_RAM | REMOTE | SAME_BOARD, HIT | RAM2 | N_RAM | REMOTE | OTHER_BOARD]
POWER10 += [HIT | CACHE1 | N_CACHE | REMOTE | SAME_BOARD | HITM]


def intel(model: int) -> Machine:
    return Machine(cpuid=f"GenuineIntel,6,{model},1")


def amd(family: int = 25, model: int = 17) -> Machine:
    pmus = {"cpu": RAW, "ibs_op": memory.IBS_TYPE}
    return Machine(cpuid=f"AuthenticAMD,{family},{model},1", pmus=pmus)


def power(version: str) -> Machine:
    return Machine(cpuid=version, arch="ppc64le")


def start(recording: Recording) -> None:
    recording.comm("demo", exec=True)
    recording.mmap("/nowhere/demo", CODE, 0x10000)
    recording.mmap("[heap]", DATA, 0x10000, data=True)
    recording.fork(tid=1001)


def _sampled(
    machine: Machine, groups: Sequence[Sequence[Event]], sources: dict[int, Sequence[int]]
) -> Recording:
    """`sources` has those of each event that samples."""
    recording = Recording([Group(events, read=False) for events in groups], machine)
    start(recording)
    rng = random.Random(1)
    for event, words in sources.items():
        for word in list(words) * 5:
            is_access = word & (LOAD | STORE)
            extras = rng.choice([TLB_HIT, TLB_MISS, TLB_HIT | LOCKED]) if is_access else 0
            weight = rng.randrange(4, 900) if is_access else 0
            if not recording.events[event].fields & WEIGHT:
                weight |= rng.randrange(2**32) << 32  # the instruction's other latencies
            recording.sample(
                CODE + rng.randrange(0x1000),
                event=event,
                address=DATA + rng.randrange(0x10000) if is_access else 0,
                weight=weight,
                source=word | extras,
                tid=rng.choice([1000, 1001]),
            )
    return recording


def _loads(words: Sequence[int]) -> list[int]:
    return [LOAD | word for word in words]


def _stores(words: Sequence[int]) -> list[int]:
    return [STORE | word for word in words]


def _intel(model: int, loads: Sequence[int], fields: int = memory.MEMORY) -> Recording:
    events = [[replace(e, fields=fields)] for e in (memory.intel_loads(), memory.intel_stores())]
    return _sampled(intel(model), events, {0: _loads(loads), 1: _stores([HIT | L1, MISS | L1])})


def _sapphire_rapids() -> Recording:
    stores = replace(memory.intel_stores(), config=0x2CD)
    events = [[memory.intel_loads_aux(), memory.intel_loads()], [stores]]
    return _sampled(intel(143), events, {1: _loads(SKYLAKE), 2: _stores(NEAR)})


def _ibs(loads: Sequence[int]) -> Recording:
    words = _loads(loads) + _stores(loads[:3]) + [memory.NO_SOURCE] * 9
    return _sampled(amd(), [[memory.ibs_op()]], {0: words})


def _power(version: str, loads: Sequence[int]) -> Recording:
    return _sampled(power(version), [[memory.power_loads()]], {0: _loads(loads)})


def arm(midr: int, count: int = 600) -> spe.SpeRecording:
    """Two threads on three CPUs, whose rings are copied now and then."""
    recording = spe.SpeRecording(machine=spe.arm_machine(midr), event=spe.spe_event(10))
    start(recording)
    rng = random.Random(2)
    miss = spe.L1_ACCESS | spe.L1_REFILL
    far = miss | spe.LLC_ACCESS | spe.LLC_MISS
    outcomes = [(spe.L1, spe.L1_ACCESS), (spe.L2, miss), (spe.PEER_CORE, miss), (spe.DRAM, far)]
    outcomes += [(source, miss | spe.LLC_ACCESS) for source in range(10, 13)]
    outcomes += [(spe.REMOTE, far | spe.REMOTE_ACCESS)]
    for _ in range(count):
        kind = rng.choice(["load", "load", "load", "store", "other", "branch"])
        pc = rng.choice([CODE, CODE, CODE, 0xFFFF800008000000]) + 4 * rng.randrange(0x400)
        operation = spe.Operation(pc, kind, context=rng.choice([1000, 1001]))
        if kind in ("load", "store"):
            source, events = rng.choice(outcomes)
            base = rng.choice([DATA, DATA | 0x2A << 56, 0x00FF000010000000])  # with tags
            operation = replace(
                operation,
                address=base + rng.randrange(0x10000),
                latency=rng.randrange(10, 4096),
                source=source if kind == "load" else None,
                events=events | rng.choice([0, spe.TLB_ACCESS, spe.TLB_ACCESS | spe.TLB_WALK]),
            )
        recording.operation(operation, cpu=rng.randrange(3))
        if rng.random() < 0.02:
            recording.drain(rng.randrange(2))
            recording.round()
    recording.exit(time=recording.now + 1000)
    return recording


RECORDINGS: dict[str, Callable[[], Recording]] = {
    "sandy-bridge": lambda: _intel(45, BEFORE_NUMBERS, ADDRESS | WEIGHT | DATA_SOURCE),
    "haswell": lambda: _intel(63, HASWELL, ADDRESS | WEIGHT | DATA_SOURCE),
    "skylake": lambda: _intel(85, SKYLAKE),
    "sapphire-rapids": _sapphire_rapids,
    "ibs-6.1": lambda: _ibs(IBS_6_1),
    "ibs-6.5": lambda: _ibs(IBS_6_5),
    "power9": lambda: _power("004e1202", POWER9),
    "power10": lambda: _power("00800200", POWER10),
    "spe-neoverse": lambda: arm(spe.NEOVERSE_N1),
    "spe-kunpeng": lambda: arm(spe.KUNPENG_920),
}
