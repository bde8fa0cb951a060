"""What `record` plans on simulated machines that refuse, filter or overcharge."""

import shlex
from pathlib import Path

import pytest

from fixtures.simulator.machine import Machine
from fixtures.simulator.perf import parse_group
from tests.harness import Word, report
from tests.record.machines import on
from tests.record.test_plans import dry_run, record, specs

RETIRED, UNDELIVERED, UNACCEPTED, MEMORY = 0x2C2, 0x19C, 0x2A4, 0x10A4


class Planned:
    def __init__(self, machine: Machine, folder: Path, *options: Word) -> None:
        result = on(machine, folder, "record", "--dry-run", "--call-graph", "fp", *options, "app")
        self.said = result.stderr
        self.command = shlex.split(result.stdout)
        self.specs = specs(self.command)
        self.groups = [parse_group(spec) for spec in self.specs if spec.startswith("{")]
        self.codes = {code for group in self.groups for _, code, _ in group}


def refusal(machine: Machine, folder: Path, *options: Word) -> str:
    result = on(machine, folder, "record", *options, "touch", "ran", status=1)
    assert not (folder / "ran").exists() and not (folder / "perf.data").exists()
    return result.stderr


@pytest.mark.parametrize("cpu", ["zen4", "alderlake"])
@pytest.mark.parametrize("method", ["events", "leader"])
def test_a_sound_machine_gets_its_models_plan(tmp_path: Path, cpu: str, method: str) -> None:
    planned = Planned(Machine(cpu, watchdog=True, sample_cost=500), tmp_path, "--method", method)
    assert planned.specs == specs(dry_run("--model", cpu, "--method", method))
    assert planned.said == ""


@pytest.mark.parametrize("limit", ["accepted", "scheduled", "working"])
def test_groups_shrink_to_the_counters_that_a_guest_has(tmp_path: Path, limit: str) -> None:
    machine = Machine("neoverse-v2", smt=False, **{limit: 3})  # type: ignore[arg-type]
    planned = Planned(machine, tmp_path, "--level", 1)
    assert max(map(len, planned.groups)) == 3 and "not-recordable" not in planned.said
    parsed = report(record(tmp_path / "perf.data", planned.command, 1), "--model", "neoverse-v2")
    assert {"retiring", "bad_speculation"} <= set(parsed["cores"][0]["total"]["nodes"])


def test_a_refused_metrics_register_gives_way_to_programmable_events(tmp_path: Path) -> None:
    planned = Planned(Machine("sapphirerapids", refused=[0x400]), tmp_path, "--method", "leader")
    assert {RETIRED, MEMORY} <= planned.codes and not {0x400, 0x8000} & planned.codes
    assert planned.said == ""


def test_hidden_registers_cost_only_the_nodes_that_need_them(tmp_path: Path) -> None:
    planned = Planned(Machine("sapphirerapids", hides_registers=True), tmp_path, "--level", 3)
    assert "config1" not in " ".join(planned.specs) and 0x9000947 in planned.codes
    assert "microcode_sequencer" in planned.said and "dram_bound" not in planned.said
    assert "uops_retired.ms" in planned.said and "could not be opened" in planned.said


def test_a_filtered_event_of_level_2_is_left_out_and_named(tmp_path: Path) -> None:
    machine = Machine("sapphirerapids", filtered=[MEMORY])
    assert 0x8700 in Planned(machine, tmp_path).codes  # the other method reaches it
    planned = Planned(machine, tmp_path, "--method", "events")
    assert MEMORY not in planned.codes and UNACCEPTED in planned.codes
    assert "lack memory_bound, core_bound" in planned.said
    assert "topdown.memory_bound_slots counted nothing" in planned.said


def test_without_level_1_only_an_explicit_level_is_an_error(tmp_path: Path) -> None:
    machine = Machine("sapphirerapids", filtered=[RETIRED, UNDELIVERED, UNACCEPTED, 0x8000, 0x400])
    planned = Planned(machine, tmp_path)
    assert "lack a top-down breakdown" in planned.said and {0x3C, 0xC0} <= planned.codes
    assert "--level 1 cannot be met" in refusal(machine, tmp_path, "--level", 1)
    assert "retiring cannot be met" in refusal(machine, tmp_path, "--metrics", "retiring")


def test_a_level_below_the_models_is_refused_here_and_noticed_elsewhere(tmp_path: Path) -> None:
    assert "ends at level" in refusal(Machine("zen4"), tmp_path, "--level", 9)
    options = ["record", "--dry-run", "--model", "zen4", "--level", "9"]
    assert "ends at level" in on(Machine("zen4"), tmp_path, *options).stderr


@pytest.mark.parametrize(
    "machine,cause",
    [
        (Machine("zen4", no_counters=True), "no hardware counters"),
        (Machine("zen4", filtered=[0x76]), "counted nothing"),
        (Machine("zen4", scheduled=0), "never got a counter"),
        (Machine("zen4", no_interrupts=True), "gave no samples"),
    ],
)
def test_without_working_cycles_time_is_recorded(
    tmp_path: Path, machine: Machine, cause: str
) -> None:
    planned = Planned(machine, tmp_path)
    assert planned.specs == ["cpu-clock"]
    assert cause in planned.said and len(planned.said.splitlines()) == 1
    for request in ["--level", "2"], ["--metrics", "ipc"], ["--memory"]:
        assert f"{request[0]} cannot be met" in refusal(machine, tmp_path, *request)


def test_a_core_type_without_cpus_gets_no_groups(tmp_path: Path) -> None:
    planned = Planned(Machine("alderlake", empty_pmus=["cpu_atom"]), tmp_path, "--level", 3)
    assert planned.said == "" and "config1" in " ".join(planned.specs)
    # There is no PMU called cpu.
    assert all(spec.count("cpu_core/") == spec.count("name=") for spec in planned.specs)


def test_a_core_type_beyond_the_affinity_keeps_its_models_plan(tmp_path: Path) -> None:
    machine = Machine("alderlake", pmu_files={"cpu_atom/cpus": "1023"}, filtered=[0x71])
    assert 0x71 in Planned(machine, tmp_path).codes


def test_a_driver_that_needs_guests_left_out_has_counters(tmp_path: Path) -> None:
    planned = Planned(Machine("neoverse-n1", needs_exclude_guest=True), tmp_path)
    assert {0x11, 0x23, 0x24} <= planned.codes


def test_amd_without_perfmon_v2_counts_user_space_alone(tmp_path: Path) -> None:
    old = Machine("zen4", flags="sse2")
    planned = Planned(old, tmp_path)
    assert all(spec.endswith(":u") for spec in planned.specs) and "user-only" in planned.said
    assert all(spec.endswith("}") for spec in Planned(old, tmp_path, "--kernel", "on").specs)
    assert all(spec.endswith("}") for spec in Planned(Machine("zen4"), tmp_path).specs)
    assert "paranoid=1" in refusal(Machine("zen4", paranoia=2), tmp_path, "--kernel", "on")


@pytest.mark.parametrize("model,user_only", [("zen2", True), ("zen3", True), ("zen4", False)])
def test_so_does_a_job_script_for_such_a_cpu(model: str, user_only: bool) -> None:
    assert {spec.endswith(":u") for spec in specs(dry_run("--model", model))} == {user_only}


def test_a_clock_among_the_counters_is_tried_as_a_clock(tmp_path: Path) -> None:
    planned = Planned(Machine("zen4", filtered=[0]), tmp_path, "--metrics", "flops")
    assert "cpu-clock/period=" in " ".join(planned.specs)


def overhead(planned: Planned, sample_cost: int) -> float:
    """Of a program that retires half of its slots on Zen 4, and loses a quarter at each end."""
    rates = {0x76: 1, 0xC0: 3, 0xC1: 3, 0x7AA: 3, 0x1000001A0: 1.5, 0x100001EA0: 1.5}
    rates |= {0x1060001A0: 0.25, 0x2D6: 0.25, 0xA2D6: 0.1}
    members = [member for group in planned.groups for member in group]
    samples = sum(rates.get(code, 0) / period for _, code, period in members if period)
    return samples / len(planned.groups) * 3 * sample_cost


@pytest.mark.parametrize("cost", [5000, 20000, 50000])
@pytest.mark.parametrize("options", [[], ["--level", "1"], ["--method", "leader"]])
def test_periods_keep_the_overhead_near_3_percent(
    tmp_path: Path, cost: int, options: list[str]
) -> None:
    planned = Planned(Machine("zen4", sample_cost=cost), tmp_path, *options)
    assert 0.015 < overhead(planned, cost) < 0.033
    assert cost < 20000 or f"A sample costs {cost // 1000} " in planned.said


def test_the_clock_is_slowed_likewise(tmp_path: Path) -> None:
    dear = Planned(Machine("zen4", no_counters=True, sample_cost=40000), tmp_path).command
    assert 0.025 < int(dear[dear.index("-F") + 1]) * 40e-6 <= 0.03
    assert "-F" not in Planned(Machine("zen4", no_counters=True), tmp_path).command


def test_a_period_that_is_given_stays_and_its_price_is_told(tmp_path: Path) -> None:
    planned = Planned(Machine("zen4", sample_cost=50000), tmp_path, "--period", 1000000)
    assert planned.groups[0][0][2] == 1000003 and "At this period" in planned.said


def test_slow_turns_are_told_and_spared_by_one_group(tmp_path: Path) -> None:
    machine = Machine("zen4", turn_cost=400)
    assert "--level 1" in Planned(machine, tmp_path).said
    assert Planned(machine, tmp_path, "--level", 1).said == ""


def test_a_job_script_can_be_given_a_guests_cost(tmp_path: Path) -> None:
    measured = Planned(Machine("zen4", watchdog=True, sample_cost=30000), tmp_path)
    given = parse_group(specs(dry_run("--model", "zen4", "--sample-cost", 30))[0])
    assert given[0][2] == pytest.approx(measured.groups[0][0][2], rel=0.01)


@pytest.mark.parametrize("watchdog", ["on", "off"])
def test_skylakes_slot_counts_share_a_group_and_its_corrections_sample_often(watchdog: str) -> None:
    command = dry_run("--model", "skylakex", "--smt", "on", "--watchdog", watchdog)
    groups = [{code: period for _, code, period in parse_group(spec)} for spec in specs(command)]
    assert {RETIRED, UNDELIVERED, 0x10E} <= set(groups[0])
    assert {0x13C, 0x23C} <= set(groups[1])
    # The reference clock ticks at 25 MHz.
    assert 25e6 / groups[1][0x13C] / len(groups) > 500


@pytest.mark.parametrize(
    "model,halved",
    [("sandybridge", True), ("ivytown", True), ("haswellx", True), ("broadwellx", False)],
)
@pytest.mark.parametrize("smt", ["on", "off"])
@pytest.mark.parametrize("watchdog", ["on", "off"])
def test_a_load_event_that_halves_the_counters_gets_a_small_group(
    model: str, halved: bool, smt: str, watchdog: str
) -> None:
    command = dry_run("--model", model, "--level", 3, "--smt", smt, "--watchdog", watchdog)
    groups = [[code for _, code, _ in parse_group(spec)] for spec in specs(command)]
    fixed = {0xC0} if watchdog == "on" else {0xC0, 0x3C}
    sizes = [len(set(g) - fixed) for g in groups if any(code & 0xFF == 0xD1 for code in g)]
    assert (max(sizes) <= 2) == (halved and smt == "on")
