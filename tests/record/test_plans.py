"""The commands of --dry-run: perf parses them, and a recording of them yields the whole tree."""

import functools
import os
import random
import re
import shlex
from pathlib import Path

import pytest

from fixtures.perfdata import HARDWARE, RAW, SOFTWARE, Event, Group, Machine, Recording
from tests.harness import perf_records, report, run, tdreport

GENERIC = {"cycles": 0, "instructions": 1, "stalled-cycles-frontend": 7}
GENERIC |= {"stalled-cycles-backend": 8, "branch-misses": 5}
PMUS = {"cpu_core": RAW, "cpu_atom": 10, "cpu_lowpower": 11}


def dry_run(*options: str | int) -> list[str]:
    (line,) = tdreport("record", "--dry-run", *options, "--", "./app").stdout.splitlines()
    return shlex.split(line)


def specs(command: list[str]) -> list[str]:
    return [word for option, word in zip(command, command[1:]) if option == "-e"]


def parse_event(head: str, text: str) -> Event:
    terms = dict(term.partition("=")[::2] for term in text.split(","))
    if head in GENERIC:
        kind, config = HARDWARE, GENERIC[head]
    elif "config" in terms:
        kind, config = PMUS.get(head, RAW), int(terms["config"], 0)
    else:
        kind, config = RAW, int(head[1:], 16)
    period, config1 = int(terms.get("period", 0)), int(terms.get("config1", "0"), 0)
    return Event(terms.get("name", head), kind, config, period, config1=config1)


def parse_group(spec: str) -> Group:
    members = re.findall(r"[{,]([\w-]+)(?:/([^/]*)/)?", spec)
    return Group([parse_event(*member) for member in members], read="}:S" in spec)


def record(path: Path, command: list[str], threads_per_core: int) -> Path:
    groups = [parse_group(spec) for spec in specs(command)]
    pmus = {name: number for name, number in PMUS.items() if f"{name}/" in " ".join(command)}
    machine = Machine(
        pmus={"software": SOFTWARE, **(pmus or {"cpu": RAW})}, threads_per_core=threads_per_core
    )
    recording, rng, first = Recording(groups, machine), random.Random(1), 0
    for group in groups:
        counts = [rng.randrange(1000, 9000) for _ in group.events]
        for i, event in enumerate(group.events):
            for _ in range(3 if event.period else 0):
                recording.sample(0x1000, counts, event=first + i)
        first += len(group.events)
    recording.write(path)
    return path


def model_names() -> list[str]:
    return tdreport("models", "--list").stdout.split()


@functools.cache
def nodes_of(model: str, level: int) -> set[str]:
    """The nodes that the model's explanation lists, down to a level."""
    listing = tdreport("explain", "--model", model).stdout
    tree = re.findall(r"^( +)([a-z][a-z0-9_]+)  ", listing.split("\n\n")[1], re.MULTILINE)
    return {name for indent, name in tree if len(indent) <= 2 * level}


@pytest.mark.parametrize("method", [[], ["--method", "leader"]])
@pytest.mark.parametrize("level", [1, 2, 3])
def test_a_recording_of_each_plan_yields_its_level(
    tmp_path: Path, level: int, method: list[str]
) -> None:
    for index, model in enumerate(model_names()):
        command = dry_run("--model", model, "--level", level, *method)
        data = record(tmp_path / "perf.data", command, threads_per_core=1 + (index + level) % 2)
        cores = report(data, "--model", model)["cores"]
        assert len(cores) == len({parse_group(spec).events[0].type for spec in specs(command)})
        for core in cores:
            expected = nodes_of(core["model"], level)
            assert expected and expected <= set(core["total"]["nodes"]), model


def test_perf_parses_every_plan() -> None:
    if not perf_records():
        pytest.skip("needs a perf that may record")
    for model in model_names():
        for method in "events", "leader":
            command = dry_run("--model", model, "--level", 3, "--method", method)
            # perf knows a named PMU only on a machine that has it.
            if not re.search(r"[{,]cpu\w*/", " ".join(command)):
                run("perf", "record", "--dry-run", *command[4:-1], "true")


def test_slots_leads_and_cycles_samples() -> None:
    command = dry_run("--model", "sapphirerapids", "--method", "leader")
    (group,) = map(parse_group, specs(command))
    assert [(event.config, event.period > 0) for event in group.events[:2]] == [
        (0x400, False),
        (0x3C, True),
    ]
    assert {0x8000 + 0x100 * i for i in range(8)} <= {event.config for event in group.events}
    # A perf that predates slots would give it the default frequency.
    assert "period=0," in specs(command)[0].split("/")[1]
    # perf 6.4 to 6.12 reorder groups by these words.
    assert not any(re.search("slots|topdown", event.name) for event in group.events[1:])
    assert specs(command)[0].count("inherit=1") == len(group.events)


def test_a_leader_plan_for_another_machine_says_what_it_assumes() -> None:
    options = ["record", "--dry-run", "--model", "zen4"]
    assert "Linux 6.12" in tdreport(*options, "--method", "leader").stderr
    assert tdreport(*options).stderr == ""


@pytest.mark.parametrize("stacks", ["fp", "LBR"])
def test_all_cpus_are_recorded_with_a_mark_at_each_task_switch(stacks: str) -> None:
    command = dry_run("--model", "skylake", "--method", "leader", "-a", "--call-graph", stacks)
    assert stacks.lower() in command and "inherit" not in " ".join(command)
    # The kernel gives software events no branch stack.
    assert {"context-switches" in spec for spec in specs(command)} == {stacks == "fp"}
    assert ("--switch-events" in command) == (stacks == "LBR")


@pytest.mark.parametrize("words", [["--call-graph=dwarf"], ["--call-graph", "dwarf"]])
def test_stack_copies_lengthen_periods_also_when_passed_to_perf(words: list[str]) -> None:
    passed = [word for each in words for word in ("-X", each)]
    expected = specs(dry_run("--model", "zen4", *words))
    assert specs(dry_run("--model", "zen4", *passed)) == expected
    assert specs(dry_run("--model", "zen4")) != expected


def test_a_process_and_all_cpus_exclude_each_other() -> None:
    assert "not both" in tdreport("record", "--dry-run", "-a", "-p", 1, status=2).stderr


@pytest.mark.parametrize("option", ["--level=2", "--metrics=ipc", "--memory"])
def test_time_alone_meets_no_request_for_counters(option: str) -> None:
    assert "not both" in tdreport("record", "--dry-run", "--time-only", option, status=2).stderr


def test_by_default_each_event_samples_on_a_prime_of_its_own() -> None:
    groups = [parse_group(spec) for spec in specs(dry_run("--model", "sapphirerapids"))]
    periods = [event.period for group in groups for event in group.events]
    assert not any(group.read for group in groups) and len(set(periods)) == len(periods)
    assert all(period > 2 and pow(2, period - 1, period) == 1 for period in periods)


@pytest.mark.parametrize("watchdog,largest", [("on", 5), ("off", 6)])
def test_the_watchdog_takes_one_of_zens_six_counters(watchdog: str, largest: int) -> None:
    command = dry_run("--model", "zen4", "--level", 1, "--watchdog", watchdog)
    assert max(len(parse_group(spec).events) for spec in specs(command)) == largest


def test_metric_sets_by_name(tmp_path: Path) -> None:
    command = dry_run("--model", "sandybridge", "--level", 1, "--metrics", "uop-sources")
    parsed = report(record(tmp_path / "perf.data", command, 1), "--model", "sandybridge")
    assert {"uops_from_lsd", "uops_from_dsb"} <= set(parsed["cores"][0]["total"]["metrics"])
    options = ["--dry-run", "--model", "sandybridge", "--metrics", "uop-source"]
    assert "did you mean uop-sources" in tdreport("record", *options, status=2).stderr


def test_a_job_script_gets_the_arguments_and_its_own_rank(tmp_path: Path) -> None:
    arguments = ["./app", "two words", "$HOME", "it's", "", "--", "-o"]
    options = ["--dry-run", "--model", "zen4", "-o", "$x-%r.data", "-X", "-z", "--"]
    line = tdreport("record", *options, *arguments).stdout
    script = 'perf() { printf "%s\\n" "$@"; }; ' + line
    words = run("sh", "-c", script, env={**os.environ, "SLURM_PROCID": "7"}).stdout.splitlines()
    assert words[:3] == ["record", "-o", "$x-7.data"]
    assert words[-len(arguments) - 2 :] == ["-z", "--", *arguments]


@pytest.mark.parametrize("model", ["zen4", "sapphirerapids", "skylake", "neoverse-v3"])
def test_deeper_levels_take_few_samples_from_level_1(model: str) -> None:
    def samples(level: int) -> dict[str, float]:
        """For each count of an event."""
        groups = [parse_group(spec) for spec in specs(dry_run("--model", model, "--level", level))]
        return {e.name: 1 / e.period / len(groups) for g in reversed(groups) for e in g.events}

    alone, with_level_2 = samples(1), samples(2)
    categories = [name for name in alone if re.search("retired\\.s|ret_ops|op_ret|retire_s", name)]
    assert categories and all(with_level_2[name] > 0.55 * alone[name] for name in categories)


@pytest.mark.parametrize(
    "options,precise",
    [
        (["--model", "icelakex"], True),
        (["--model", "alderlake"], True),
        (["--model", "sapphirerapids"], True),
        (["--model", "sapphirerapids", "--method", "leader"], False),
        (["--model", "sapphirerapids", "--call-graph", "dwarf"], False),
        (["--model", "skylakex"], False),
        (["--model", "zen4"], False),
        (["--model", "neoverse-v2"], False),
    ],
)
def test_samples_are_precise_where_the_kernel_allows_it_for_every_event(
    options: list[str], precise: bool
) -> None:
    assert {spec.endswith("P") for spec in specs(dry_run(*options))} == {precise}


def test_even_one_read_group_stores_its_times() -> None:
    command = dry_run("--model", "sapphirerapids", "--method", "leader")
    assert len(specs(command)) == 1 and "--running-time" in command


def test_no_counter_goes_to_a_sibling_that_is_off() -> None:
    assert "smt_contention" not in " ".join(dry_run("--model", "zen4", "--smt", "off"))
