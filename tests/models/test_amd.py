"""Which Zen a CPUID is, the events of each, and what we propose for Zen 2 and Zen 3."""

import functools
import operator
import re

import pytest

from tests.harness import shared, tdreport
from tests.models import vendor_files as vendor
from tests.models.binder import ask, bind, generic, named, nodes, raw, request, values
from tests.models.plans import planned

# From bsp_init_amd() in Linux's arch/x86/kernel/cpu/amd.c. We have no model for Zen 1.
KERNEL = {
    (23, None): [(0x00, 0x2F), (0x50, 0x5F)],
    (23, "zen2"): [(0x30, 0x4F), (0x60, 0x7F), (0x90, 0x91), (0xA0, 0xAF)],
    (25, "zen3"): [(0x00, 0x0F), (0x20, 0x5F)],
    (25, "zen4"): [(0x10, 0x1F), (0x60, 0xAF)],
    (26, "zen5"): [(0x00, 0x2F), (0x40, 0x4F), (0x60, 0x7F), (0xD0, 0xD7)],
    (26, "zen6"): [(0x50, 0x5F), (0x80, 0xAF), (0xC0, 0xCF), (0xD8, 0xEF)],
}
# Our names for unions, and the vendor's events that each is made of.
UNIONS = {
    "de_dis_dispatch_token_stalls0.any": r"de_dis_dispatch_token_stalls0\.",
    "de_dis_dispatch_token_stalls1.any": r"de_dis_dispatch_token_stalls1\.",
    "de_dis_dispatch_token_stalls2.any": r"de_dis_dispatch_token_stalls2\.(int_sch|retire)",
    "ls_refills_from_sys.dram": r"ls_refills_from_sys\..*dram",
    "ls_sw_pf_dc_fill.dram": r"ls_sw_pf_dc_fill\..*dram",
    "ls_hw_pf_dc_fill.dram": r"ls_hw_pf_dc_fill\..*dram",
    "ls_any_fills_from_sys.mem_io": r"ls_any_fills_from_sys\.mem_io_",
    "l2_pf_miss_l2_l3.l2_hwpf": r"l2_pf_miss_l2_l3\.l2_",
    "l2_fill_rsp_src.dram_io_all": r"l2_fill_rsp_src\.dram_io_",
}
LEFT_OUT = {("zen3", "de_dis_dispatch_token_stalls1.any"): 0x800}  # as AWS's runbook does


@functools.cache
def codes(model: str) -> dict[str, int]:
    entries = vendor.linux_entries(shared(f"vendor/amd/linux/amd{model}"))
    return {
        entry["EventName"]: vendor.amd_config(entry)
        for entry in entries
        if "EventName" in entry and "Unit" not in entry
    }


def test_cpuids_get_the_kernels_generation() -> None:
    cases = [
        (f"AuthenticAMD-{family}-{number:X}-1", model)
        for (family, model), ranges in KERNEL.items()
        for first, last in ranges
        for number in {*range(first, last, 5), last}
    ]
    answers = ask([request(generic(0, 1), cpuid=cpuid) for cpuid, _ in cases])
    assert [(c, a["cores"][0]["model"]) for (c, _), a in zip(cases, answers)] == cases


@pytest.mark.parametrize("model", ["zen2", "zen3", "zen4", "zen5", "zen6"])
def test_event_codes(model: str) -> None:
    (listed,) = ask([{"list": model}])
    assert len(listed["events"]) > 20
    for event in listed["events"]:
        name, *mask = re.split(r"_c(?=\d$)", event["name"])
        pattern = UNIONS.get(name, re.escape(name) + "$")
        parts = [code for known, code in codes(model).items() if re.match(pattern, known)]
        expected = functools.reduce(operator.or_, parts, int(*mask or "0") << 24)
        assert parts and event["config"] == expected - LEFT_OUT.get((model, name), 0), name
        # amd_is_pair_event_code() in Linux's arch/x86/events/amd/core.c
        assert event["paired"] == (event["config"] & 0xF000000FF == 0x03), name


def level_1(model: str, empty: int, retired: int, wasted: int, stalls: int) -> dict[int, int]:
    """In a thousand cycles."""
    counts = {0x76: 1000, 0xA9: empty, 0xC1: retired}
    if model == "zen2":
        return counts | {0xFFAA: retired + wasted, 0xFFAE: stalls - 50, 0x7FAF: 50}
    return counts | {0x8AB: retired + wasted - 100, 0x4AB: 100, 0xF7AE: stalls - 50, 0x2FAF: 50}


def breakdown(model: str, counts: dict[int, int]) -> dict[str, float]:
    return nodes(bind([raw(*event) for event in counts.items()], model=model))


@pytest.mark.parametrize("model", ["zen2", "zen3"])
def test_level_1_is_a_whole(model: str) -> None:
    expected = {"retiring": 30, "frontend_bound": 10, "bad_speculation": 5}
    found = breakdown(model, level_1(model, 100, 1800, 300, 400))
    assert found == pytest.approx(expected | {"backend_bound": 40, "unattributed": 15})
    # Kinds of stall that overlap add up to more than there is.
    found = breakdown(model, level_1(model, 100, 1800, 300, 1400))
    assert found == pytest.approx(expected | {"backend_bound": 55, "unattributed": 0})


@pytest.mark.parametrize("model", ["zen2", "zen3"])
@pytest.mark.parametrize(
    "missing, load_queue, store_queue, memory",
    [(950, 0, 0, 76), (100, 600, 120, 72), (0, 0, 0, 0), (1000, 800, 700, 80)],
    ids=["chase", "stream", "division", "overlap"],
)
def test_memory_against_core(
    model: str, missing: int, load_queue: int, store_queue: int, memory: float
) -> None:
    counts = level_1(model, 0, 600, 0, 800) | {0x16D: missing, 0x2AE: load_queue}
    found = breakdown(model, counts | {0x4AE: store_queue})
    assert (found["memory_bound"], found["core_bound"]) == pytest.approx((memory, 80 - memory))


def test_the_vendors_named_events_alone_give_a_breakdown_with_notices() -> None:
    counts = {
        "ls_not_halted_cyc": 1000,
        "ex_ret_cops": 600,
        "de_dis_uops_from_decoder": 600,
        "de_dis_uop_queue_empty_di0": 100,
        "de_dis_dispatch_token_stalls1.load_queue_token_stall": 500,
        "de_dis_dispatch_token_stalls1.store_queue_token_stall": 100,
    }
    answer = bind(*(named(*event) for event in counts.items()), model="zen2")
    found = nodes(answer)
    assert (found["backend_bound"], found["memory_bound"]) == pytest.approx((80, 60))
    assert "uncorrected" in answer["notices"]


@pytest.mark.parametrize(
    "model, names",
    [
        ("zen2", "lcl_l2 lcl_cache rmt_cache lcl_dram rmt_dram"),
        ("zen3", "lcl_l2 int_cache ext_cache_local+ext_cache_remote mem_io_local mem_io_remote"),
        *[
            (model, f"local_l2 local_ccx near_cache+far_cache dram_io_near dram_io_far+{extension}")
            for model, extension in [
                ("zen4", "alternate_memories"),
                ("zen5", "alternate_memories"),
                ("zen6", "alt_mem"),
            ]
        ],
    ],
)
def test_where_loads_were_served(model: str, names: str) -> None:
    prefix = "ls_refills_from_sys.ls_mabresp_" if model == "zen2" else "ls_dmnd_fills_from_sys."
    shares = {"l2": 40, "l3": 26, "other_cache": 4, "dram": 20, "remote_dram": 10}
    counts = {
        codes(model)[prefix + name]: share / len(parts.split("+"))
        for parts, share in zip(names.split(), shares.values())
        for name in parts.split("+")
    }
    found = values(bind([raw(0xC0, 2000), *(raw(*event) for event in counts.items())], model=model))
    assert found == pytest.approx(
        {f"loads_from_{k}": v for k, v in shares.items()} | {"l1d_mpki": 50}
    )
    for options in ("--level", 3), ("--metrics", "load-sources"):
        groups = planned("--model", model, *options)
        assert set(counts) <= {event.config for group in groups for event in group.events}
    assert "load-sources" in tdreport("explain", "dram_bound", "--model", model).stdout
