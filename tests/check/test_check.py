"""`tdreport check` on simulated machines, and the bundles that it saves."""

import getpass
import json
import re
import shutil
import socket
from collections.abc import Callable
from pathlib import Path

import pytest

from fixtures.simulator.machine import Machine
from tests.harness import PROGRAM, WRAPPER, Json, Word, perf_record, report, rows, run, tdreport
from tests.record.machines import on

KERNELS = ["mispredicts", "division", "tight loop", "code footprint", "memory"]
BUNDLES = Path(__file__).parent / "bundles"
ZEN_5 = "AuthenticAMD,26,2,1"


def cells(printed: str) -> dict[str, list[str]]:
    """For each test, what the first table has under each method."""
    found = re.findall(r"(?m)^([a-z ]{18})((?:ok|FAIL|-) .*)$", printed)
    return {
        name.strip(): [" ".join(cell.split()) for cell in re.split(r"  (?=ok|FAIL|- )", rest)]
        for name, rest in reversed(found)
    }


def failures(printed: str) -> set[str]:
    return {name for name, row in cells(printed).items() if any("FAIL" in cell for cell in row)}


def check(machine: Machine, folder: Path, *options: Word, status: int) -> str:
    return on(machine, folder, "check", "--seconds", 0.001, *options, status=status).stdout


@pytest.fixture(scope="module")
def right(tmp_path_factory: pytest.TempPathFactory) -> tuple[str, Path]:
    """What a sound Zen 4 prints, and its bundle."""
    folder = tmp_path_factory.mktemp("right")
    printed = check(Machine("zen4", skid=30), folder, "-o", "check.json", status=0)
    return printed, folder / "check.json"


def test_a_sound_machine_passes(right: tuple[str, Path]) -> None:
    printed, _ = right
    assert printed.startswith("SIMULATED") and printed.endswith("Passed all 18 tests.\n")
    table = cells(printed)
    verdicts = ["branch_mispredicts", "core_bound", "retiring", "frontend_bound", "memory_bound"]
    for kernel, verdict in zip(KERNELS, verdicts):
        assert [cell.split()[:2] for cell in table[kernel]] == [["ok", verdict]] * 2
    assert table["overhead"] == ["ok 1.0%"] * 2
    assert table["skid"] == ["- 30 cycles; 90% within 60"]


def test_each_core_type_is_checked_by_its_own_model(tmp_path: Path) -> None:
    # The simulated E-core has level 1 alone.
    level_2 = {0x8D71: 0.05, 0x7271: 0.05, 0x473: 2, 0x174: 0.01}
    printed = check(Machine("alderlake", steady=level_2), tmp_path, status=0)
    assert re.findall(r"(?m)^(cpu_\w+): .*--model (\w+)", printed) == [
        ("cpu_core", "alderlake"),
        ("cpu_atom", "gracemont"),
    ]
    assert "Passed all 36 tests" in printed


@pytest.mark.parametrize("machine", [Machine("power10"), Machine("zen3", flags="")])
def test_our_own_proposals_pass_on_their_simulations(tmp_path: Path, machine: Machine) -> None:
    assert f"--model {machine.cpu}" in check(machine, tmp_path, status=0)


def test_a_cpu_without_a_model_fails(tmp_path: Path) -> None:
    printed = check(Machine("plain", "GenuineIntel,6,15,1", refused=[7, 8]), tmp_path, status=1)
    assert cells(printed)["memory"] == ["FAIL no model"] * 2
    assert cells(printed)["totals agree"][0].startswith("ok")


def test_a_bottleneck_that_the_cpu_cannot_count_is_no_failure(tmp_path: Path) -> None:
    table = cells(check(Machine("neoverse-n1", smt=False, skid=300), tmp_path, status=0))
    assert table["mispredicts"] == ["- not in this model"] * 2
    assert table["code footprint"][0].startswith("ok frontend_bound")


def test_a_hypervisor_that_lets_only_architectural_events_count(tmp_path: Path) -> None:
    filtered = [0x2C2, 0x19C, 0x2A4, 0x10A4, 0x8A4, 0x1C2, 0x600019C, *range(0x8000, 0x8800, 0x100)]
    printed = check(Machine("sapphirerapids", filtered=filtered), tmp_path, status=1)
    assert failures(printed) == {"events counted", *KERNELS}
    assert re.search(r"uops_retired\.slots.* counted nothing.*bare metal", printed)


def test_a_filtered_event_that_may_be_zero_shows_in_a_verdict(tmp_path: Path) -> None:
    printed = check(Machine("sapphirerapids", filtered=[0x8A4]), tmp_path, status=1)
    assert failures(printed) == {"mispredicts"}
    events, leader = cells(printed)["mispredicts"]
    assert events.startswith("FAIL machine_clears") and leader.startswith("ok")


def test_the_model_of_a_wider_core_fails_and_the_right_one_passes(tmp_path: Path) -> None:
    printed = check(Machine("zen4", cpuid=ZEN_5), tmp_path, "-o", "check.json", status=1)
    # Six slots never leave eight empty, so the wider model's event for that is dead too.
    assert failures(printed) == {*KERNELS, "events counted"}
    assert "--model" in printed.splitlines()[-3]
    assert cells(printed)["memory"] == ["FAIL level 1 adds to 75%"] * 2
    again = tdreport("check", "--replay", tmp_path / "check.json", "--model", "zen4", status=None)
    assert cells(again.stdout)["memory"][0].startswith("ok memory_bound")


def test_the_model_of_another_vendor_fails(tmp_path: Path) -> None:
    printed = check(Machine("zen4"), tmp_path, "--model", "neoverse-v2", status=1)
    assert failures(printed) == {"events counted", *KERNELS} and "another CPU" in printed


def test_wrong_totals_and_a_slow_recording_fail(tmp_path: Path) -> None:
    machine = Machine("neoverse-n1", smt=False, overcount={8: 1.3}, slowdown=0.12)
    printed = check(machine, tmp_path, status=1)
    assert failures(printed) == {"totals agree", "overhead"}
    assert re.fullmatch(r"FAIL inst_retired \+(29|30)%", cells(printed)["totals agree"][0])
    assert cells(printed)["overhead"] == ["FAIL 12.0%"] * 2 and "--period" in printed


@pytest.mark.parametrize(
    "machine,cause",
    [
        (Machine("zen4", no_counters=True), "no hardware counters"),
        (Machine("zen4", filtered=[0x76]), "ls_not_halted_cyc counted nothing"),
        (Machine("zen4", no_interrupts=True), "gave no samples"),
        (
            Machine("alderlake", pmu_files={"cpu_core/cpus": "1023", "cpu_atom/cpus": "1022"}),
            "CPUs",
        ),
    ],
)
def test_it_never_passes_without_counters(tmp_path: Path, machine: Machine, cause: str) -> None:
    printed = check(machine, tmp_path, "-o", "check.json", status=1)
    assert cause in printed and "FAILED" in printed and "ok " not in printed
    assert tdreport("check", "--replay", tmp_path / "check.json", status=1).stdout == printed


def test_what_perf_says_is_shown_and_stays_out_of_the_bundle(tmp_path: Path) -> None:
    machine = Machine("neoverse-n1", failing="record")
    result = on(machine, tmp_path, "check", "--seconds", 0.001, "-o", "check.json", status=1)
    assert str(tmp_path) in result.stderr and "FAIL perf failed" in result.stdout
    assert "/" not in (tmp_path / "check.json").read_text()


def test_a_bundle_names_nobody_and_replays_to_the_same_table(right: tuple[str, Path]) -> None:
    printed, bundle = right
    words = set(re.findall(r"[\w.-]+", bundle.read_text()))
    assert not {socket.gethostname(), getpass.getuser()} & words and "/" not in bundle.read_text()
    assert tdreport("check", "--replay", bundle).stdout == printed


@pytest.mark.parametrize("path", sorted(BUNDLES.iterdir()), ids=lambda path: path.name)
def test_saved_bundles_end_as_their_names_say(path: Path) -> None:
    result = tdreport("check", "--replay", path, status=0 if "passes" in path.name else 1)
    assert result.stderr == "" and cells(result.stdout)


def first_run(bundle: Json) -> Json:
    run: Json = bundle["cores"][0]["methods"]["events"]
    return run


def edited(bundle: Path, folder: Path, edit: Callable[[Json], object]) -> Path:
    parsed = json.loads(bundle.read_text())
    edit(parsed)
    (folder / "edited.json").write_text(json.dumps(parsed))
    return folder / "edited.json"


def test_a_group_that_never_ran_fails(right: tuple[str, Path], tmp_path: Path) -> None:
    def starve(bundle: Json) -> None:
        for event in first_run(bundle)["events"]:
            if event["group"] == first_run(bundle)["events"][-1]["group"]:
                event.update(sampled=0, in_kernels=[0] * 5)

    printed = tdreport("check", "--replay", edited(right[1], tmp_path, starve), status=1).stdout
    assert cells(printed)["groups scheduled"] == ["FAIL 2 of 3", "ok 3 of 3"]
    assert "nmi_watchdog" in printed


def test_lost_time_and_a_withheld_verdict_fail(right: tuple[str, Path], tmp_path: Path) -> None:
    def throttle(bundle: Json) -> None:
        first_run(bundle).update(throttles=40, withheld=["ok"] * 4 + ["throttled"])
        for event in first_run(bundle)["events"]:
            event["sampled"] //= 2

    printed = tdreport("check", "--replay", edited(right[1], tmp_path, throttle), status=1).stdout
    assert failures(printed) == {"memory", "totals agree"} and "paused sampling 40" in printed


@pytest.mark.parametrize(
    "edit,cause",
    [
        (lambda bundle: bundle.pop("tdreport_check"), "not a bundle"),
        (lambda bundle: bundle.update(tdreport_check=2), "newer"),
        (lambda bundle: bundle.update(model="./own.model"), '"model"'),
        (lambda bundle: first_run(bundle)["events"][1].update(group=7), '"group"'),
        (lambda bundle: first_run(bundle)["events"][0].update(cycles=False), '"cycles"'),
        (lambda bundle: first_run(bundle)["events"][0].update(sampled=-1), '"sampled"'),
        (lambda bundle: first_run(bundle).update(events=[]), '"events"'),
    ],
)
def test_a_damaged_bundle_is_an_error(
    right: tuple[str, Path], tmp_path: Path, edit: Callable[[Json], object], cause: str
) -> None:
    result = tdreport("check", "--replay", edited(right[1], tmp_path, edit), status=1)
    assert cause in result.stderr and "edited.json" in result.stderr and result.stdout == ""


@pytest.mark.parametrize(
    "options", ["./app", "-o check.svg", "--seconds 0", "--seconds 1s", "--replay a -o b.json"]
)
def test_wrong_usage(options: str) -> None:
    tdreport("check", *options.split(), status=2)


def test_a_stripped_program_still_names_its_kernels(tmp_path: Path) -> None:
    if WRAPPER:
        pytest.skip("needs a perf that may record")
    run("strip", stripped := shutil.copy(PROGRAM, tmp_path))
    work = ["check", "--workload", "100,100,100,100,100"]
    found = rows(report(perf_record(tmp_path / "perf.data", "-e", "cpu-clock:u", stripped, *work)))
    functions = ["mispredicts", "division", "tight_loop", "footprint", "memory"]
    assert {f"td_kernel_{name}" for name in functions} <= set(found)
