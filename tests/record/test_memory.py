"""`record --memory`. The events are those of perf's arch/*/util/mem-events.c."""

import dataclasses
import os
import re
from pathlib import Path

import pytest

from fixtures.simulator import simulate, zipf
from fixtures.simulator.cpus import Counter
from fixtures.simulator.machine import IBS, Machine
from fixtures.simulator.perf import planned
from tests.harness import perf_records, report, run, tdreport
from tests.record.test_machines import Planned, refusal
from tests.record.test_plans import dry_run, specs

LOADS, STORES = "{0}/mem-loads,ldlat=30/pp", "{0}/mem-stores/pp"
WITH_AUX = "{{{0}/mem-loads-aux/,{0}/mem-loads,ldlat=30/}}:pp"
SPE = "arm_spe_0/ts_enable=1,jitter=1,load_filter=1,store_filter=1,min_latency=30/"


def pebs(pmu: str, loads: str = LOADS) -> list[str]:
    return [loads.format(pmu), STORES.format(pmu)]


def pebs_files(pmu: str, *more: str) -> dict[str, str]:
    events = {"mem-loads": "event=0xcd,umask=0x1,ldlat=3", "mem-stores": "event=0xcd,umask=0x2"}
    events |= dict.fromkeys(more, "event=0x03,umask=0x82")
    files = {f"{pmu}/events/{name}": text for name, text in events.items()}
    return {**files, f"{pmu}/format/ldlat": "config1:0-15"}


def without_periods(events: list[str]) -> list[str]:
    return [re.sub(r",?period=\d+", "", spec) for spec in events]


def memory_events(command: list[str]) -> list[str]:
    """Without their periods, which each must have."""
    found = [spec for spec in specs(command) if "name=" not in spec]
    assert all("period=" in spec for spec in found) and {"-d", "-W"} <= set(command)
    return without_periods(found)


@pytest.mark.parametrize(
    "model,expected",
    [
        ("nehalem", pebs("cpu")[:1]),
        ("haswellx", pebs("cpu")),
        ("icelakex", pebs("cpu")),
        ("sapphirerapids", pebs("cpu", WITH_AUX)),
        ("graniterapids", pebs("cpu")),
        ("sierraforest", pebs("cpu")),
        ("alderlake", pebs("cpu_core", WITH_AUX) + pebs("cpu_atom")),
        ("meteorlake", pebs("cpu_core") + pebs("cpu_atom")),
        ("pantherlake", pebs("cpu_core") + pebs("cpu_atom")),
        ("zen3", ["ibs_op//"]),
        ("zen4", ["ibs_op//"]),
        ("power10", ["cpu/mem-loads/", "cpu/mem-stores/"]),
        ("neoverse-v2", [SPE]),
    ],
)
def test_each_cpu_gets_its_own_kind_beside_the_same_groups(model: str, expected: list[str]) -> None:
    command, plain = dry_run("--model", model, "--memory"), specs(dry_run("--model", model))
    assert memory_events(command) == expected
    assert without_periods(specs(command)[: len(plain)]) == without_periods(plain)


def test_memory_events_beside_the_groups_leave_the_breakdown_sound(tmp_path: Path) -> None:
    command = dry_run("--model", "sapphirerapids", "--memory")
    cpu, plan = planned(Machine("sapphirerapids"), specs(command)[:-2], sampled=True)
    loads = Counter("cpu/mem-loads,ldlat=30/pp", 0x1CD, 1, {"memory_bound": 0.005})
    stores = Counter("cpu/mem-stores/pp", 0x2CD, 1, {"retiring": 0.5})
    plan = dataclasses.replace(
        plan,
        counters=[
            *plan.counters,
            [Counter("cpu/mem-loads-aux/pp", 0x8203, 1, {}), loads],
            [stores],
        ],
        periods=[*plan.periods, [4000, 5003], [1000003]],
    )
    truth = simulate(tmp_path / "perf.data", zipf(2, run=200), cpu, plan, windows=3000)
    row = report(tmp_path / "perf.data")["cores"][0]["rows"][0]
    true = next(r for r in truth["cores"][0]["rows"] if r["name"] == row["name"])["nodes"]
    assert {node: row["nodes"][node]["value"] for node in true} == pytest.approx(true, abs=2)
    assert row["quality"] == "ok"


def test_a_cpu_without_such_samples_says_so() -> None:
    result = tdreport("record", "--dry-run", "--model", "thunderx2", "--memory", status=1)
    assert "ThunderX2 has no known way to sample memory" in result.stderr and result.stdout == ""


@pytest.mark.parametrize("cost", [1, 7, 33])
def test_the_period_of_ibs_is_a_multiple_of_16(cost: int) -> None:
    event = specs(dry_run("--model", "zen5", "--memory", "--sample-cost", cost))[-1]
    assert int(re.findall(r"period=(\d+)", event)[0]) % 16 == 0


def test_the_threshold_and_the_stacks_follow_the_options() -> None:
    options = ["--memory", "--ldlat", "100", "--call-graph", "dwarf", "--kernel", "off"]
    loads = memory_events(dry_run("--model", "icelakex", *options))[0]
    assert loads == "cpu/mem-loads,ldlat=100,call-graph=no/upp"
    assert "min_latency=100," in memory_events(dry_run("--model", "neoverse-n1", *options))[0]


@pytest.mark.parametrize("options", ["--ldlat 50", "--memory --ldlat 2", "--memory --ldlat 4096"])
def test_wrong_usage(options: str) -> None:
    tdreport("record", "--dry-run", "--model", "zen4", *options.split(), status=2)


def test_perf_parses_every_kind(tmp_path: Path) -> None:
    """perf takes its PMUs from $SYSFS_PATH. Their formats are those of Linux's drivers."""
    if not perf_records():
        pytest.skip("needs a perf that may record")
    files = {"cpu/format/event": "config:0-7", "cpu/format/umask": "config:8-15"}
    files |= pebs_files("cpu", "mem-loads-aux") | {"cpu/type": "4", "arm_spe_0/type": "12"} | IBS
    spe = {"ts_enable": "config:0", "jitter": "config:16", "load_filter": "config:33"}
    spe |= {"store_filter": "config:34", "min_latency": "config2:0-11"}
    files |= {f"arm_spe_0/format/{name}": bits for name, bits in spe.items()}
    files["ibs_op/format/cnt_ctl"] = "config:19"
    for name, text in files.items():
        path = tmp_path / "bus" / "event_source" / "devices" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    events = set()
    for model in "sapphirerapids", "skylake", "zen4", "neoverse-v2", "power10":
        for options in [], ["--call-graph", "dwarf", "--kernel", "off"]:
            command = dry_run("--model", model, "--memory", *options)
            events |= {f"-e{spec}" for spec in specs(command) if "name=" not in spec}
    environment = {**os.environ, "SYSFS_PATH": str(tmp_path)}
    run("perf", "record", "--dry-run", *sorted(events), "true", env=environment)
    wrong = "-ecpu/mem-loads,ldlatency=30/pp"
    assert run(
        "perf", "record", "--dry-run", wrong, "true", env=environment, status=None
    ).returncode


def test_on_this_machine_the_kernel_says_what_there_is(tmp_path: Path) -> None:
    files = pebs_files("cpu_core", "mem-loads-aux") | pebs_files("cpu_atom")
    plan = Planned(Machine("alderlake", pmu_files=files), tmp_path / "both", "--memory")
    assert memory_events(plan.command) == pebs("cpu_core", WITH_AUX) + pebs("cpu_atom")
    plan = Planned(Machine("alderlake", pmu_files=pebs_files("cpu_core")), tmp_path, "--memory")
    assert memory_events(plan.command) == pebs("cpu_core")
    assert "cpu_atom cannot sample memory" in plan.said


def test_marked_instructions_take_no_threshold(tmp_path: Path) -> None:
    files = {f"cpu/events/mem-{kind}": "event=0x35340401e0" for kind in ("loads", "stores")}
    plan = Planned(Machine("plain", pmu_files=files), tmp_path, "--memory")
    assert memory_events(plan.command) == ["cpu/mem-loads/", "cpu/mem-stores/"]


def test_spe_needs_no_privilege(tmp_path: Path) -> None:
    machine = Machine("neoverse-v2", paranoia=2, pmu_files={"arm_spe_0/type": "12"})
    assert memory_events(Planned(machine, tmp_path, "--memory").command) == [SPE + "u"]


def test_ibs_follows_the_program_where_it_can(tmp_path: Path) -> None:
    plan = Planned(Machine("zen4", pmu_files=IBS), tmp_path, "--memory")
    assert memory_events(plan.command) == ["ibs_op//"] and "-a" not in plan.command
    old = Machine("zen4", pmu_files=IBS, ibs_needs_cpu=True)
    plan = Planned(old, tmp_path, "--memory")
    assert "-a" in plan.command and "--comms" in plan.said
    assert "use -a" in refusal(old, tmp_path, "--memory", "-p", 1)
    filtering = Machine("zen4", paranoia=2, pmu_files={**IBS, "ibs_op/format/swfilt": "config2:0"})
    assert memory_events(Planned(filtering, tmp_path, "--memory").command) == ["ibs_op/swfilt=1/u"]


@pytest.mark.parametrize(
    "machine,cause",
    [
        (Machine("sapphirerapids"), "does not offer PEBS"),
        (Machine("sapphirerapids", pmu_files=pebs_files("cpu"), no_pebs=True), "not offer PEBS"),
        (Machine("zen4"), "does not offer IBS"),
        (Machine("zen4", pmu_files=IBS, paranoia=2), "cannot leave out the kernel"),
        (Machine("zen4", pmu_files=IBS, paranoia=1, ibs_needs_cpu=True), "only record all CPUs"),
        (Machine("neoverse-v2"), "modprobe arm_spe_pmu"),
    ],
)
def test_where_the_machine_cannot_nothing_runs(
    tmp_path: Path, machine: Machine, cause: str
) -> None:
    assert cause in refusal(machine, tmp_path, "--memory")
