"""How recorded events meet a model: matching, forms, groups, scopes and core types."""

from pathlib import Path

import pytest
from pytest import approx

from tests.harness import Json
from tests.models.binder import (
    CACHE,
    COUNTING,
    OTHER_PMU,
    SMT_OFF,
    SMT_ON,
    SMT_UNKNOWN,
    SOFTWARE,
    bind,
    generic,
    named,
    nodes,
    raw,
    values,
)

SAPPHIRE_RAPIDS = "GenuineIntel-6-8F-8"
SKYLAKE = "GenuineIntel-6-5E-3"
ALDER_LAKE = "GenuineIntel-6-97-2"
ZEN4 = "AuthenticAMD-25-11-1"
N1 = "0x00000000410fd0c0"
CYCLES, INSTRUCTIONS, BRANCH_MISSES, STALLED_FRONTEND, STALLED_BACKEND = 0, 1, 5, 7, 8
LEVEL_ONE = {"retiring": 40, "bad_speculation": 10, "frontend_bound": 20, "backend_bound": 30}


def register(**fields: object) -> list[Json]:
    counts = {0x400: 6000, 0x3C: 1000, 0x8000: 2400, 0x8100: 600, 0x8200: 1200, 0x8300: 1800}
    return [raw(config, count, **fields) for config, count in counts.items()]


def skylake_slots() -> list[Json]:
    """Level 1 of 4,000 slots, but for cycles and recovery, which should be 50 cycles."""
    return [raw(0x2C2, 1600), raw(0x19C, 800), raw(0x10E, 1800)]


def zen_level_one(scale: float = 1, **fields: object) -> list[Json]:
    counts = {0x76: 1000, 0xC1: 2400, 0x7AA: 3000, 0x1000001A0: 1200, 0x100001EA0: 1800}
    return [raw(config, count * scale, **fields) for config, count in counts.items()]


def test_the_kernels_own_example_gives_level_one_and_says_what_it_lacks() -> None:
    for cpuid in (SAPPHIRE_RAPIDS, "GenuineIntel-6-7E-5"):
        answer = bind(register(), cpuid=cpuid)
        assert nodes(answer) == approx(LEVEL_ONE)
        assert set(answer["notices"]) == {"uncorrected"}
    corrected = bind([*register(), raw(0x10AD, 60)], cpuid=SAPPHIRE_RAPIDS)
    assert nodes(corrected) == approx(LEVEL_ONE | {"frontend_bound": 19, "bad_speculation": 11})
    assert not corrected["notices"]


def test_programmable_events_give_what_the_register_gives() -> None:
    programmable = {0x1A4: 6000, 0x2C2: 2400, 0x19C: 1200, 0x2A4: 1800, 0x10AD: 60}
    programmable |= {0x1C2: 300, 0x8A4: 450, 0x600019C: 150, 0x10A4: 1500}
    level_two = {0x10AD: 60, 0x8400: 300, 0x8500: 450, 0x8600: 900, 0x8700: 1500}
    expected = nodes(bind(register() + [raw(*e) for e in level_two.items()], cpuid=SAPPHIRE_RAPIDS))
    assert len(expected) == 12
    assert nodes(bind([raw(*e) for e in programmable.items()], cpuid=SAPPHIRE_RAPIDS)) == approx(
        expected
    )


def test_arm_nodes_that_weigh_mispredictions_need_them() -> None:
    counts = {0x11: 1000, 0x3A: 900, 0x3B: 1000, 0x3D: 3000, 0x3E: 1000, 0x3F: 4000}
    answer = bind([raw(*event) for event in counts.items()], model="neoverse-v2")
    assert nodes(answer) == approx({"retiring": 45})
    assert "br_mis_pred" in answer["notices"]["partial-topdown"]


@pytest.mark.parametrize(
    "machine, corrected, told",
    [
        ({"cpuid": "0x00000000410fd492"}, True, False),
        ({"cpuid": "0x000000006d0fd490", "perf_version": "6.8.12"}, True, False),
        ({"cpuid": "0x00000000410fd493"}, False, False),
        ({"cpuid": "0x00000000411fd490"}, False, False),
        ({"cpuid": "0x00000000410fd493", "model": "neoverse-n2"}, False, False),
        ({"model": "0x410fd493"}, False, False),
        ({"cpuid": "0x00000000410fd490", "perf_version": "6.1.76"}, True, True),
        ({"model": "neoverse-n2"}, True, True),
        ({"model": "neoverse-n2", "setting": "revision=3"}, False, False),
    ],
)
def test_n2_erratum(machine: Json, corrected: bool, told: bool) -> None:
    answer = bind([raw(0x11, 1000), raw(0x3E, 2500), raw(0x10, 0)], **machine)
    assert nodes(answer)["frontend_bound"] == approx(30 if corrected else 50)
    assert ("assumed-revision" in answer["notices"]) == told


@pytest.mark.parametrize(
    "smt, events, doubted",
    [
        (SMT_OFF, {0x3C: 1000, 0x10D: 50}, False),
        (SMT_OFF, {0x20003C: 1000, 0x20010D: 50}, False),
        (SMT_ON, {0x3C: 1600, 0x23C: 10, 0x13C: 40, 0x20010D: 100}, False),
        (SMT_UNKNOWN, {0x3C: 1600, 0x23C: 10, 0x13C: 40, 0x10D: 50}, False),
        (SMT_ON, {0x20003C: 2000, 0x120030D: 100}, True),
        (SMT_ON, {0x3C: 1000, 0x10D: 50}, True),
        (SMT_UNKNOWN, {0x3C: 1000, 0x100030D: 50}, True),
    ],
)
def test_slots_that_threads_share(smt: int, events: dict[int, int], doubted: bool) -> None:
    answer = bind(
        skylake_slots() + [raw(*event) for event in events.items()], cpuid=SKYLAKE, smt=smt
    )
    assert nodes(answer) == approx(LEVEL_ONE)
    assert set(answer["notices"]) == ({"smt"} if doubted else set())


def test_setting_smt_off_settles_the_doubt() -> None:
    events = [*skylake_slots(), raw(0x3C, 1000), raw(0x10D, 50)]
    assert not bind(events, cpuid=SKYLAKE, smt=SMT_ON, setting="smt=off")["notices"]


def test_setting_smt_off_asks_for_no_event_of_the_sibling() -> None:
    assert "partial-topdown" in bind(zen_level_one(), cpuid=ZEN4, smt=SMT_UNKNOWN)["notices"]
    assert not bind(zen_level_one(), cpuid=ZEN4, smt=SMT_UNKNOWN, setting="smt=off")["notices"]


@pytest.mark.parametrize("line, smt", [("metric smt = 2", SMT_OFF), ("constant smt = 0", SMT_ON)])
def test_a_file_may_reuse_or_set_a_constant_of_the_recording(
    tmp_path: Path, line: str, smt: int
) -> None:
    (tmp_path / "mine.model").write_text(f"include skylake\n{line}\n")
    events = [*skylake_slots(), raw(0x3C, 1000), raw(0x10D, 50)]
    answer = bind(events, model=str(tmp_path / "mine.model"), smt=smt)
    assert nodes(answer) == approx(LEVEL_ONE) and not answer["notices"]


def test_the_kernels_old_aliases_come_scaled() -> None:
    printed = {"total-slots": 4000, "slots-retired": 1600, "fetch-bubbles": 800}
    printed |= {"slots-issued": 1800, "recovery-bubbles": 200}
    events = [named(f"topdown-{name}", count) for name, count in printed.items()]
    answer = bind(*events, model="haswell", smt=SMT_UNKNOWN)
    assert nodes(answer) == approx(LEVEL_ONE)
    assert not answer["notices"]


@pytest.mark.parametrize(
    "cycles",
    [
        generic(CYCLES, 100),
        raw(0x3C, 100),
        raw(0x200, 100),
        raw(0x53003C, 100, name="instructions"),
    ],
)
def test_every_encoding_of_cycles_is_cycles(cycles: Json) -> None:
    assert values(bind([cycles, raw(0x100, 250)], cpuid=SKYLAKE)) == {"ipc": 2.5}


@pytest.mark.parametrize("config", [0x100003C, 0x80003C, 0x4003C, 0x13C])
def test_a_name_does_not_make_another_encoding_cycles(config: int) -> None:
    assert not values(bind([raw(config, 100, name="cycles"), raw(0xC0, 250)], cpuid=SKYLAKE))


@pytest.mark.parametrize(
    "name, matches",
    [
        ("cpu/de_no_dispatch_per_slot.no_ops_from_frontend,cmask=0x6/", True),
        ("DE_NO_DISPATCH_PER_SLOT.NO_OPS_FROM_FRONTEND/cmask=6/", True),
        ("cpu/event=0x1a0,umask=0x1,cmask=6,period=1000/pp", True),
        ("r1060001A0", True),
        ("cpu/config=0x1060001a0/", True),
        ("cpu/r1060001a0/", True),
        ("de_no_dispatch_per_slot.no_ops_from_frontend", False),
        ("cpu/event=0x1a0,umask=0x1,cmask=6,inv/", False),
        ("cpu/event=0x1a0,umask=0x1,cmask=6,novel=1/", False),
        ("amd_l3/event=0x1a0,umask=0x1,cmask=6/", False),
        ("r1060001a0:u", False),
    ],
)
def test_events_by_name(name: str, matches: bool) -> None:
    found = nodes(bind(named("CPU-Cycles", 1000), named(name, 250), model="zen4"))
    assert found.get("fetch_latency") == (25 if matches else None)


def test_an_unknown_cpu_gets_no_other_cpus_codes() -> None:
    answer = bind(register(), cpuid="GenuineIntel-6-FE-0")
    assert answer["cores"][0]["model"] is None and not values(answer)
    assert set(answer["notices"]) == {"unknown-cpu", "no-topdown-events"}


@pytest.mark.parametrize("cpuid", ["AuthenticAMD-23-1-2", "0x00000000510f8000", None])
def test_an_unknown_cpu_with_stall_events_gets_the_generic_model(cpuid: str | None) -> None:
    events = [generic(CYCLES, 100), generic(STALLED_FRONTEND, 10), generic(STALLED_BACKEND, 60)]
    answer = bind(events, cpuid=cpuid)
    assert answer["cores"][0]["model"] == "generic"
    assert nodes(answer) == approx({"frontend_bound": 10, "backend_bound": 60})
    assert set(answer["notices"]) == {"unknown-cpu"}


def test_missing_events_are_named() -> None:
    answer = bind([generic(CYCLES, 100), generic(STALLED_BACKEND, None)], cpuid=N1)
    assert answer["cores"][0]["model"] == "neoverse-n1"
    assert "needs stall_frontend, stall_backend. " in answer["notices"]["no-topdown-events"]


def test_a_node_needs_no_parent_and_is_then_flagged_by_itself() -> None:
    answer = bind([raw(0x3C, 1000), raw(0x9000947, 400)], cpuid=SAPPHIRE_RAPIDS)
    assert nodes(answer) == approx({"dram_bound": 40})
    assert answer["cores"][0]["quantities"]["dram_bound"]["flagged"]


def test_each_group_is_normalised_by_its_own_cycles() -> None:
    second = [raw(0x76, 250), raw(0x1060001A0, 25), raw(0x1000000C2, 150)]
    answer = bind(zen_level_one(), second, cpuid=ZEN4)
    deeper = {"fetch_latency": 10, "fetch_bandwidth": 10, "heavy_operations": 10}
    assert nodes(answer) == approx(LEVEL_ONE | deeper | {"light_operations": 30})
    assert answer["cores"][0]["weighs"] == [0, 5]
    assert not answer["notices"]


def test_a_group_that_never_ran_in_a_row_gives_no_value() -> None:
    found = nodes(bind(zen_level_one(), [raw(0x76, 0), raw(0x2D6, 0), raw(0xA2D6, 0)], cpuid=ZEN4))
    assert found == approx(LEVEL_ONE | {"memory_bound": None, "core_bound": None})


def test_a_formula_that_fits_one_group_reads_that_group() -> None:
    first = [generic(CYCLES, 1000), generic(INSTRUCTIONS, 3000)]
    second = [generic(CYCLES, 1000), generic(INSTRUCTIONS, 1000), generic(BRANCH_MISSES, 7)]
    assert values(bind(first, second, cpuid=ZEN4)) == approx({"ipc": 2, "branch_mpki": 7})


def test_groups_without_cycles_are_tied_by_slots() -> None:
    answer = bind(register(), [raw(0x400, 600), raw(0x10AD, 6)], cpuid=SAPPHIRE_RAPIDS)
    assert nodes(answer)["frontend_bound"] == approx(19)


def test_runs_meet_through_their_own_cycles_or_not_at_all() -> None:
    second = [raw(0x76, 100, run=5), raw(0x1000000C2, 60, run=5)]
    assert nodes(bind(*zen_level_one(), *second, cpuid=ZEN4))["light_operations"] == approx(30)
    assert nodes(bind(*zen_level_one(), second[1], cpuid=ZEN4)) == approx(LEVEL_ONE)


def test_ungrouped_events_that_outnumber_the_counters_are_called_multiplexed() -> None:
    extra = [raw(0x2D6, 10), raw(0xA2D6, 5)]
    assert not bind(*zen_level_one(), extra[0], cpuid=ZEN4)["cores"][0]["multiplexed"]
    for crowd in (
        bind(*zen_level_one(), *extra, cpuid=ZEN4),
        bind(zen_level_one(), extra, cpuid=ZEN4),
    ):
        assert crowd["cores"][0]["multiplexed"] and "multiplexed" in crowd["notices"]


def test_counting_input_is_scaled_already() -> None:
    events = [*zen_level_one(), raw(0x76, 1010), raw(0x2D6, 10), raw(0xA2D6, 5)]
    answer = bind(*({**event, "method": COUNTING} for event in events), cpuid=ZEN4)
    assert nodes(answer) == approx(LEVEL_ONE | {"memory_bound": 15, "core_bound": 15})
    assert answer["cores"][0]["weighs"] == [0]
    assert not answer["notices"]


def test_user_and_kernel_counts_do_not_meet() -> None:
    assert not values(bind([generic(CYCLES, 9), generic(INSTRUCTIONS, 5, exclude_kernel=True)]))
    answer = bind(zen_level_one(exclude_kernel=True), generic(CYCLES, 5000), cpuid=ZEN4)
    assert nodes(answer) == approx(LEVEL_ONE)
    assert answer["cores"][0]["weighs"] == [5]


@pytest.mark.parametrize("model", [None, "alderlake", ALDER_LAKE, "gracemont", "sapphirerapids"])
def test_each_core_type_has_its_own_model(model: str | None) -> None:
    little = [raw(config, count, pmu="cpu_atom") for config, count in {0x3C: 100, 0xC2: 50}.items()]
    faults = raw(2, 1, kind=SOFTWARE)
    answer = bind(
        [*little, faults], register(pmu="cpu_core"), faults, cpuid=ALDER_LAKE, model=model
    )
    big, small = answer["cores"]
    assert (big["pmu"], small["pmu"], small["model"]) == ("cpu_core", "cpu_atom", "gracemont")
    assert (big["owns"], small["owns"]) == ([3, 4, 5, 6, 7, 8, 9], [0, 1, 2])
    assert nodes(answer, 0) == approx(LEVEL_ONE)
    assert nodes(answer, 1) == approx({"retiring": 10})


def test_a_core_type_that_counted_nothing_has_no_binding() -> None:
    answer = bind(register(pmu="cpu_core"), generic(CYCLES, None, pmu="cpu_atom"), cpuid=ALDER_LAKE)
    assert [core["pmu"] for core in answer["cores"]] == ["cpu_core"]


def test_arm_core_types_go_by_their_pmus_names() -> None:
    def models(*pmus: str) -> list[str]:
        groups = [[raw(0x11, 10, pmu=pmu), raw(0x24, 5, pmu=pmu)] for pmu in pmus]
        return [core["model"] for core in bind(*groups, cpuid="0x00000000410fd810")["cores"]]

    assert models("armv9_cortex_a520", "armv9_cortex_x4") == ["cortex", "cortex-x4"]
    assert models("armv8_pmuv3_0") == ["cortex-a720"]
    assert models("armv8_pmuv3_0", "armv8_pmuv3_1") == ["generic", "generic"]


def test_without_cycles_the_leading_sampled_event_weighs() -> None:
    dummy, clock = raw(9, 0, kind=SOFTWARE, period=1), raw(0, 4e6, kind=SOFTWARE, period=1)
    answer = bind(dummy, [raw(2, 10, kind=SOFTWARE), clock, raw(3, 2, kind=SOFTWARE)])
    assert answer["cores"][0]["weighs"] == [2]
    assert values(answer) == approx({"page_faults_per_ms": 2.5, "context_switches_per_ms": 0.5})


def test_cache_events_give_misses_on_any_cpu() -> None:
    events = [generic(INSTRUCTIONS, 2000), raw(0x10000, 10, kind=CACHE), raw(0, 500, kind=CACHE)]
    assert values(bind(events)) == approx({"l1d_mpki": 5, "l1d_miss_rate": 2})


def test_uop_sources_and_their_cross_check() -> None:
    sources = [raw(0x1A8, 100), raw(0x879, 600), raw(0x479, 250), raw(0x3079, 50)]
    answer = bind([*sources, raw(0x10E, 800)], model="sandybridge")
    shares = {"uops_from_lsd": 10, "uops_from_dsb": 60, "uops_from_mite": 25, "uops_from_ms": 5}
    assert values(answer) == approx(shares | {"uop_source_gap": 25})
    assert answer["cores"][0]["quantities"]["uop_source_gap"]["flagged"]
    assert not values(bind(sources[1:], model="sandybridge"))
    assert values(bind(sources[1:], model="skylake"))["uops_from_dsb"] == approx(200 / 3)


def test_nehalem() -> None:
    counts = {0x3C: 1000, 0x10E: 2000, 0x20E: 500, 0x1C2: 2400, 0x2C2: 1600}
    expected = {"retiring": 40, "bad_speculation": 10, "unattributed": 50}
    found = values(bind([raw(*event) for event in counts.items()], model="nehalem"))
    assert found == approx(expected | {"fused_retired_uops": 1800})


def test_memory_latency_sums_the_boxes_of_the_uncore() -> None:
    counts = {(0x180, 0): 900, (0x180, 1): 300, (0x181, 0): 5, (0x181, 1): 5}
    events = [
        raw(config, count, kind=OTHER_PMU, pmu=f"uncore_arb_{box}", method=COUNTING)
        for (config, box), count in counts.items()
    ]
    assert values(bind(*events, model="sandybridge")) == {"memory_latency": 120}
    assert not values(bind(*({**e, "pmu": "uncore_cbox_0"} for e in events), model="sandybridge"))
    printed = [named("uncore_arb/event=0x80,umask=1/", 800), named("UNC_ARB_TRK_REQUESTS.ALL", 10)]
    assert values(bind(*printed, model="skylake")) == {"memory_latency": 80}


def test_thunderx2() -> None:
    counts = {0x11: 1000, 0x23: 100, 0x24: 300, 0xE8: 1200, 0x152: 50, 0x1B: 1200, 0x08: 1000}
    second = [raw(0x11, 100), raw(0x158, 20), raw(0x03, 5), raw(0x17, 1)]
    found = values(
        bind([raw(*e) for e in counts.items()], second, model="thunderx2", setting="l2_latency=10")
    )
    expected = {"retiring": 30, "frontend_bound": 10, "bad_speculation": 5, "backend_bound": 30}
    expected |= {"smt_contention": 5, "unattributed": 20, "load_queue_stalls": 20}
    expected |= {"l2_cost_estimate": 40}
    assert {name: found[name] for name in expected} == approx(expected)


def test_a_latency_without_a_source_is_asked_of_the_user() -> None:
    group = [raw(0x11, 100), raw(0x04, 25), raw(0x03, 5), raw(0x17, 1)]
    answer = bind(group, model="thunderx2")
    assert [name for name in values(answer) if "cost" in name] == ["l1_cost_estimate"]
    assert "--set l2_latency=" in answer["notices"]["needs-constant"]
    answer = bind(group, model="thunderx2", setting="beyond_l2_latency=150")
    assert values(answer)["beyond_l2_cost_estimate"] == approx(150)
    assert "beyond_l2_latency" not in answer["notices"]["needs-constant"]
    assert "needs-constant" not in bind(group[:2], model="thunderx2")["notices"]


def test_a64fx() -> None:
    counts = {0x11: 1000, 0x08: 800, 0x184: 400, 0x189: 100, 0x18B: 20, 0x18C: 80, 0x18D: 30}
    found = nodes(bind([raw(*event) for event in counts.items()], model="a64fx"))
    expected = {"retiring": 20, "frontend_bound": 5, "bad_speculation": 2, "backend_bound": 53}
    deeper = {"unattributed": 20, "memory_bound": 43, "core_bound": 10, "store_bound": 3}
    assert found == approx(expected | deeper)


@pytest.mark.parametrize(
    "setting, complaint",
    [
        ("l2_latncy=3", "did you mean l2_latency"),
        ("l2_latency=3,5", "such as 2.5"),
        ("smt", "NAME="),
    ],
)
def test_bad_settings(setting: str, complaint: str) -> None:
    assert complaint in bind(generic(CYCLES, 1), model="thunderx2", setting=setting)["error"]
