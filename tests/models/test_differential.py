"""Each model against its vendor's own file, on seeded random counts.

The counts reach the program under the vendor's encodings and without names, so a wrong event code
fails these tests as surely as a wrong formula.
"""

import csv
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.harness import Json, run, shared
from tests.models import vendor_files as vendor
from tests.models.binder import COUNTING, SMT_OFF, SMT_ON, ask, generic, nodes, raw, request, values

LINUX_SOURCE = Path("/usr/src/linux-source-6.1.tar.xz")
HYBRID_PMUS = {"": None, "Core": "cpu_core", "Atom": "cpu_atom", "LowPower_Atom": "cpu_lowpower"}
NEWER_THAN_OUR_MODELS = {"NVL"}
EFFICIENCY_WIDTHS = dict(gracemont=5, crestmont=6, skymont=8, clearwaterforest=8, darkmont=8)
INTEL_CYCLES = (0x200, 0), (0x3C, 0)


class RandomCounts:
    """Draws a count for each encoding when it is first asked for."""

    def __init__(self, seed: str, *cycles: vendor.Encoding) -> None:
        self.random = random.Random(seed)
        self.drawn: dict[vendor.Encoding, float] = defaultdict(self._draw)
        self.drawn.update({encoding: 1e9 for encoding in cycles})

    def _draw(self) -> float:
        return round(10 ** self.random.uniform(7.5, 9.5))

    def __call__(self, encoding: vendor.Encoding) -> float:
        return self.drawn[encoding]

    def request(self, pmu: str | None = None, **machine: object) -> Json:
        """Intel's formulas for SMT are those of a system-wide count."""
        events = [
            raw(config, count, config1=config1, pmu=pmu, method=COUNTING)
            for (config, config1), count in self.drawn.items()
        ]
        return request(events, system_wide=True, **machine)


@dataclass
class IntelCore:
    cpuid: str
    pmu: str | None
    events: Path
    model: str


def intel_cores() -> list[IntelCore]:
    """Every core in Intel's map file whose events we have, with the model that its CPUID gets."""
    root = shared("vendor/intel")
    cores = []
    for row in csv.DictReader((root / "mapfile.csv").read_text().splitlines()):
        events = root / row["Filename"].lstrip("/")
        if row["EventType"] in ("core", "hybridcore") and events.exists():
            cpuid = re.sub(r"\[(.).*", r"\1", row["Family-model"])
            cores.append(IntelCore(cpuid, HYBRID_PMUS[row["Core Role Name"]], events, ""))
    answers = ask([request(generic(0, 1, pmu=core.pmu), cpuid=core.cpuid) for core in cores])
    for core, answer in zip(cores, answers):
        core.model = answer["cores"][0]["model"]
        assert bool(core.model) != (core.events.parts[-3] in NEWER_THAN_OUR_MODELS), core
    return list({(core.model, core.events): core for core in cores if core.model}.values())


def intel_case(
    tree: Mapping[str, Json], events: Mapping[str, Json], seed: str, smt: bool
) -> tuple[RandomCounts, dict[str, float]]:
    counts = RandomCounts(seed, *INTEL_CYCLES)
    # Intel's formulas read both these unions and their parts.
    for union, parts in ((0x13E7, (0x3E7, 0x10E7)), (0xACE7, (0xCE7, 0x80E7, 0x20E7))):
        counts.drawn[union, 0] = sum(counts((part, 0)) for part in parts)
    expected = {}
    for name, metric in tree.items():
        try:
            # A branch that these counts do not take needs its events all the same.
            for event in metric["Events"]:
                counts(vendor.intel_encoding(events, event["Name"]))
            expected[name] = vendor.intel_value(metric, events, counts, smt)
        except (vendor.Unavailable, ZeroDivisionError):
            pass
    return counts, expected


def check_intel(tree: Mapping[str, Json], expected: dict[str, float], answer: Json) -> None:
    """Every node that we give is Intel's, with its value, flag, parent and unit."""
    by_legacy_name = {tree[name]["LegacyName"]: value for name, value in expected.items()}
    for name, value in nodes(answer).items():
        ours = answer["cores"][0]["quantities"][name]
        name = name if name in tree else name.replace("dram_bound", "l3_miss_bound")
        if name not in expected:
            assert value is None or "retire_latency" in str(tree[name]["Events"]), name
            continue
        assert value == pytest.approx(expected[name], rel=1e-9, abs=1e-7), (
            name,
            answer["cores"][0]["model"],
        )
        assert ours["level"] == tree[name]["Level"], name
        parent = vendor.intel_id(tree[name].get("ParentCategory", ""))
        if parent and tree[parent]["Level"] == ours["level"] - 1:  # a few are out of date
            assert ours["parent"] == parent, name
        assert ours["stacks"] <= (tree[name]["CountDomain"] == "Slots"), name
        assert ours["cycles"] == bool(re.match("Clocks|Stalls|Core_", tree[name]["CountDomain"]))
        try:
            assert ours["flagged"] == vendor.intel_flagged(tree[name], by_legacy_name), name
        except (KeyError, NameError):  # the threshold reads a node that has no value
            assert ours["level"] > 3, name


def promised(tree: Mapping[str, Json]) -> set[str]:
    """Levels 1 and 2, and level 3 under memory bound, core bound, fetch and light operations."""
    parents = re.compile("Memory_Bound|Core_Bound|I?Fetch_|Light_")
    return {
        name.replace("l3_miss_bound", "dram_bound")
        for name, metric in tree.items()
        if metric["Level"] <= 2 or metric["Level"] == 3 and parents.match(metric["ParentCategory"])
    }


def efficiency_tree(model: str, events: Mapping[str, Json]) -> dict[str, Json]:
    """Sierra Forest's metrics with another core's width and names."""
    tree = vendor.intel_tree(shared("vendor/intel/SRF/metrics/sierraforest_metrics.json"))
    older_names = {"ALL_P": "ALL", "ITLB_MISS": "ITLB"}

    def own_name(name: str) -> str:
        event, _, variant = name.partition(".")
        return name if name in events else f"{event}.{older_names[variant]}"

    tree = {
        name: {
            **metric,
            "Formula": metric["Formula"].replace("( 6 )", str(EFFICIENCY_WIDTHS[model])),
            "Events": [{**event, "Name": own_name(event["Name"])} for event in metric["Events"]],
        }
        for name, metric in tree.items()
    }
    if model == "gracemont":
        others = [
            tree[name]["Events"][0] for name in ("retiring", "frontend_bound", "backend_bound")
        ]
        tree["bad_speculation"] |= {
            "Events": [{**event, "Alias": alias} for event, alias in zip(others, "xyz")]
            + [tree["retiring"]["Events"][1]],
            "Formula": "100 * (1 - (x + y + z) / (5 * b))",
        }
    return tree


def built_in_trees() -> Iterator[tuple[IntelCore, dict[str, Json]]]:
    for core in intel_cores():
        own = sorted(core.events.parents[1].glob("metrics/*metrics*.json"))
        if core.model in EFFICIENCY_WIDTHS:
            yield core, efficiency_tree(core.model, vendor.intel_events(core.events))
        elif core.model == "pantherlake":
            (lion_cove,) = shared("vendor/intel/LNL/metrics").glob("*.json")
            yield core, vendor.intel_tree(lion_cove)
        elif own:
            yield core, vendor.intel_tree(own[0])


def test_intel_formulas_and_thresholds() -> None:
    tested = set()
    for core, tree in built_in_trees():
        events = vendor.intel_events(core.events)
        states = [False] if re.search("lioncove|cougar", core.events.name) else [False, True]
        cases = [
            (smt, *intel_case(tree, events, f"{core.model} {seed}", smt))
            for smt in states
            for seed in range(10)
        ]
        requests = [
            counts.request(core.pmu, cpuid=core.cpuid, smt=SMT_ON if smt else SMT_OFF)
            for smt, counts, _ in cases
        ]
        for (_, _, expected), answer in zip(cases, ask(requests)):
            assert promised(tree) <= set(nodes(answer)), core.model
            check_intel(tree, expected, answer)
        tested.add(core.model)
    assert len(tested) == 26


def counter_bits(listed: str) -> int:
    return sum(1 << int(counter) for counter in listed.split(","))


def test_intel_event_codes_and_counters() -> None:
    cores = intel_cores()
    for core, listed in zip(cores, ask([{"list": core.model} for core in cores])):
        events = vendor.intel_events(core.events)
        checked = 0
        for ours in listed["events"]:
            name = re.sub(r"_((c|e|i|eq)\d)(?=_|$)", r":\1", ours["name"]).split(":")
            known = events.get(name[0].upper())
            if not known or known["Counter"].startswith("Fixed"):
                continue
            encoding = vendor.intel_encoding(events, ":".join([name[0].upper(), *name[1:]]))
            assert (ours["config"], ours["config1"]) == encoding, (core.model, ours)
            smt_off = known.get("CounterHTOff", known["Counter"])
            assert ours["smt_on"] & ~counter_bits(known["Counter"]) == 0, (core.model, ours)
            assert ours["smt_off"] & ~counter_bits(smt_off) == 0, (core.model, ours)
            assert ours["smt_on"], (core.model, ours)
            # With a counter mask it counts cycles, and so once in each at most.
            assert ours["rate"] <= 1 or not ours["config"] >> 24 & 0xFF, (core.model, ours)
            checked += 1
        assert checked >= 0.6 * len(listed["events"]), core.model


def test_a_streaming_loop_does_not_flood_the_load_events() -> None:
    """It can take a line from L2 every other cycle, and miss L2 every fifth."""
    models = ["ivybridge", "haswell", "skylakex", "icelakex", "sapphirerapids"]
    least = {"fb_hit": 1, "l1_miss": 0.5, "l2_hit": 0.5, "l2_miss": 0.2}
    found = [
        (event["name"].split(".")[1], event["rate"])
        for listed in ask([{"list": model} for model in models])
        for event in listed["events"]
        if event["name"].startswith("mem_load_") and event["name"].split(".")[1] in least
    ]
    assert len(found) == 11 and all(rate >= least[kind] for kind, rate in found)


def test_intel_files_as_models() -> None:
    paths = sorted(shared("vendor/intel").glob("*/metrics/*metrics*.json"))
    assert len(paths) > 20
    for number, path in enumerate(paths):
        stem = path.stem.replace("hbm", "").replace("_metrics", "").removesuffix("_core")
        events = vendor.intel_events(path.parents[1] / "events" / f"{stem}_core.json")
        tree = vendor.intel_tree(path)
        smt = number % 2 == 0
        counts, expected = intel_case(tree, events, path.name, smt)
        (answer,) = ask([counts.request(model=str(path), smt=SMT_ON if smt else SMT_OFF)])
        assert set(expected) <= set(nodes(answer)), path.name
        assert len(expected) >= 0.7 * len(tree)
        check_intel(tree, expected, answer)


def compare(cases: list[tuple[Json, dict[str, float]]], complete: bool = True) -> None:
    for (_, expected), answer in zip(cases, ask([asked for asked, _ in cases])):
        found = nodes(answer)
        assert set(expected) - set(found) == set()
        assert not complete or set(found) - set(expected) == set()
        for name, value in expected.items():
            assert found[name] == pytest.approx(value, rel=1e-9, abs=1e-7), (
                name,
                answer["cores"][0]["model"],
            )


ARM_IDS = {
    "frontend_stalled_cycles": "frontend_bound",
    "backend_stalled_cycles": "backend_bound",
    "backend_mem_bound": "memory_bound",
    "backend_core_bound": "core_bound",
}


def arm_case(path: Path, seed: int, depth: int) -> tuple[RandomCounts, dict[str, float]]:
    """Each deeper node is multiplied by its parent."""
    file = vendor.load(path)
    decisions = file["methodologies"]["topdown_methodology"]["decision_tree"]
    children = {entry["name"]: entry["next_items"] for entry in decisions["metrics"]}
    counts = RandomCounts(f"{path.name} {seed}", (0x11, 0))
    expected = {}

    def visit(name: str, parent: float, level: int) -> None:
        value = (
            parent
            / 100
            * vendor.calculate(
                file["metrics"][name]["formula"],
                lambda event: counts((int(file["events"][event]["code"], 0), 0)),
            )
        )
        expected[ARM_IDS.get(name, name)] = value
        for child in children[name]:
            if child in file["metrics"] and level < depth:
                visit(child, value, level + 1)

    for root in decisions["root_nodes"]:
        visit(root, 100, 1)
    return counts, expected


def arm_cpuid(path: Path) -> str:
    product = vendor.load(path)["product_configuration"]
    major, minor = product["major_revision"], product["minor_revision"]
    return f"0x0000000041{major}f{product['part_num'][2:]}{minor}"


def test_neoverse() -> None:
    paths = sorted(shared("vendor/arm/telemetry-solution/neoverse").glob("*.json"))
    assert len(paths) == 7
    for path in paths:
        cases = [arm_case(path, seed, depth=4) for seed in range(10)]
        compare([(counts.request(cpuid=arm_cpuid(path)), wanted) for counts, wanted in cases])
        compare([(counts.request(model=str(path)), wanted) for counts, wanted in cases[:2]])


def test_newer_arm_files_as_models() -> None:
    paths = sorted(shared("vendor/arm/telemetry-solution/lumex").glob("*.json"))
    assert paths
    for path in paths:
        counts, expected = arm_case(path, 0, depth=2)
        compare([(counts.request(model=str(path)), expected)], complete=False)


def linux_case(
    formulas: Mapping[str, str],
    encode: Callable[[str], vendor.Encoding],
    ids: Mapping[str, str],
    counts: RandomCounts,
    literals: Mapping[str, float],
) -> dict[str, float]:
    def event_count(event: str, mask: int) -> float:
        config, config1 = (int(event, 0), 0) if event[0].isdigit() else encode(event)
        return counts((config | mask << 24, config1))

    return {
        ours: 100 * vendor.linux_value(theirs, formulas, event_count, literals)
        for ours, theirs in ids.items()
    }


def linux_formulas(entries: list[Json]) -> dict[str, str]:
    return {e["MetricName"].lower(): e["MetricExpr"].lower() for e in entries if "MetricExpr" in e}


def linux_encoder(entries: list[Json]) -> Callable[[str], vendor.Encoding]:
    events = {entry["EventName"].lower(): entry for entry in entries if "EventName" in entry}

    def encode(name: str) -> vendor.Encoding:
        is_amd = "." in name or name.startswith(("ex_", "ls_", "resyncs"))
        return vendor.amd_config(events[name]) if is_amd else int(events[name]["EventCode"], 0), 0

    return encode


LEVEL_ONE = {name: name for name in "retiring frontend_bound bad_speculation backend_bound".split()}
ZEN_LEVEL_TWO = {
    "smt_contention": "smt_contention",
    "light_operations": "retiring_from_fastpath",
    "heavy_operations": "retiring_from_microcode",
    "fetch_latency": "frontend_bound_by_latency",
    "fetch_bandwidth": "frontend_bound_by_bandwidth",
    "branch_mispredicts": "bad_speculation_from_mispredicts",
    "machine_clears": "bad_speculation_from_pipeline_restarts",
    "memory_bound": "backend_bound_by_memory",
    "core_bound": "backend_bound_by_cpu",
}


def compare_with_linux(
    entries: list[Json], ids: Mapping[str, str], cpuid: str, cycles: int
) -> None:
    cases = []
    for seed in range(10):
        counts = RandomCounts(f"{cpuid} {seed}", (cycles, 0))
        expected = linux_case(linux_formulas(entries), linux_encoder(entries), ids, counts, {})
        cases.append((counts.request(cpuid=cpuid), expected))
    compare(cases)


@pytest.mark.parametrize("zen, cpuid", [(4, "25-11-1"), (5, "26-2-1"), (6, "26-50-0")])
def test_zen(zen: int, cpuid: str) -> None:
    entries = vendor.linux_entries(shared(f"vendor/amd/linux/amdzen{zen}"))
    ids = LEVEL_ONE | {
        ours: re.sub("_(from|by)_", "_", theirs) if zen == 4 else theirs
        for ours, theirs in ZEN_LEVEL_TWO.items()
    }
    compare_with_linux(entries, ids, f"AuthenticAMD-{cpuid}", cycles=0x76)


def arm64_entries(folder: str) -> list[Json]:
    root = shared("vendor/linux-arm64")
    shared_files = ("common-and-microarch.json", "recommended.json", "sbsa.json")
    return vendor.linux_entries(root / folder, *(root / name for name in shared_files))


def test_kunpeng() -> None:
    same = "branch_mispredicts machine_clears core_bound memory_bound l1_bound l2_bound mem_bound"
    ids = LEVEL_ONE | {name: name for name in f"{same} store_bound divider fsu_stall".split()}
    ids |= {name: f"{name}_bound" for name in ("fetch_latency", "fetch_bandwidth")}
    ids["ports_utilization"] = "exe_ports_util"
    compare_with_linux(arm64_entries("hisilicon/hip08"), ids, "0x00000000481fd010", cycles=0x11)


@pytest.mark.parametrize("name, part", [("ampereone", "ac3"), ("ampereonex", "ac4")])
def test_ampere(name: str, part: str) -> None:
    ids = {
        "retiring": "retired_fraction",
        "frontend_bound": "frontend_bound",
        "bad_speculation": "slots_lost_misspeculation_fraction",
        "backend_bound": "backend_bound",
        "fetch_latency": "frontend_latency",
        "fetch_bandwidth": "frontend_bandwidth",
        "branch_mispredicts": "branch_mispredict",
        "machine_clears": "other_miss_pred",
        "memory_bound": "backend_memory",
        "core_bound": "backend_core",
        "icache_misses": "i_cache_miss_rate",
        "itlb_misses": "i_tlb_miss_rate",
    }
    entries = arm64_entries(f"ampere/{name}")
    # The tables mix fractions and percentages, and say which in ScaleUnit.
    in_percent = {
        e["MetricName"]
        for e in entries
        if not e.get("ScaleUnit", "").startswith("100") and "MetricName" in e
    }
    cases = []
    for seed in range(10):
        counts = RandomCounts(f"{name} {seed}", (0x11, 0))
        slots = 4 + seed % 2
        found = linux_case(
            linux_formulas(entries), linux_encoder(entries), ids, counts, {"#slots": slots}
        )
        expected = {node: found[node] / (100 if ids[node] in in_percent else 1) for node in ids}
        cases.append(
            (counts.request(cpuid=f"0x00000000c00f{part}0", pipeline_slots=slots), expected)
        )
    compare(cases)


@pytest.mark.parametrize("model", ["thunderx2", "a64fx"])
def test_event_codes_of_our_own_proposals(model: str) -> None:
    file = vendor.load(shared(f"vendor/libpfm4-arm/{model}-events.json"))
    events = file if isinstance(file, list) else file["events"]
    codes = {event["EventName"].lower(): int(event["EventCode"], 0) for event in events}
    (listed,) = ask([{"list": model}])
    assert len(listed["events"]) > 10
    for event in listed["events"]:
        assert event["config"] == codes[event["name"]], event["name"]


@pytest.mark.slow
def test_sandy_and_ivy_bridge_against_linux(tmp_path: Path) -> None:
    """Intel publishes no metrics files for these."""
    cores = [
        core for core in intel_cores() if core.events.parts[-3] in ("SNB", "JKT", "IVB", "IVT")
    ]
    if not LINUX_SOURCE.exists():
        pytest.skip("needs the kernel's source package, linux-source-6.1")
    members = [f"*/pmu-events/arch/x86/{core.model}/*-metrics.json" for core in cores]
    run("tar", "-xf", LINUX_SOURCE, "-C", tmp_path, "--wildcards", *members)
    assert len(cores) == 4
    for core in cores:
        (path,) = tmp_path.glob(f"**/{core.model}/*-metrics.json")
        # These tables lost the brackets around two choices.
        choices = r"(\S+ if \(ipc > 1\.8\) else \S+) - (\S+ if \(\S+ > 0\.1\)) else"
        formulas = {
            name: re.sub(choices, r"(\1) - (\2 else 0) +", formula)
            for name, formula in linux_formulas(vendor.load(path)).items()
        }
        shallow = [
            e for e in vendor.load(path) if re.search("TopdownL[123]", e.get("MetricGroup", ""))
        ]
        ids = {entry["MetricName"][4:]: entry["MetricName"] for entry in shallow}
        # They also multiply x87's share by the retired slots.
        formulas["tma_x87_use"] = formulas["tma_x87_use"].replace("uops_retired.retire_slots *", "")
        ids |= {name: f"tma_{name}" for name in ("x87_use", "fp_scalar", "fp_vector")}
        events = vendor.intel_events(core.events)
        cases = []
        for seed in range(20):
            counts = RandomCounts(f"{core.model} {seed}", *INTEL_CYCLES)
            literals = {"#smt_on": seed % 2, "#core_wide": 1}

            def encode(name: str) -> vendor.Encoding:
                return vendor.intel_encoding(events, name.upper())

            # Both sides of each choice need their events.
            for name in re.findall(
                r"(?:uops_executed|rs_events)\.\w+", formulas["tma_memory_bound"]
            ):
                counts(encode(name))
            for mask in (1, 2, 3):
                counts((0x1B1 | mask << 24, 0))
            expected = linux_case(formulas, encode, ids, counts, literals)
            smt = SMT_ON if seed % 2 else SMT_OFF
            cases.append((counts.request(cpuid=core.cpuid, smt=smt), expected))
        compare(cases)
        formulas["duration_time"] = "1"
        (wanted,) = linux_case(formulas, encode, {"flops": "gflops"}, counts, literals).values()
        assert values(ask([cases[-1][0]])[0])["flops"] == pytest.approx(wanted / 100 * 1e9)
