"""Recording on this machine. --time-only takes the same path as counters, and needs none."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.harness import BUILD, PROGRAM, notices, perf_records, report, run, tdreport

TIGHT = BUILD / "fixtures" / "workloads" / "tight"
RECORD = ["record", "--time-only", "-X", "--no-buildid-cache"]


@pytest.fixture(autouse=True)
def needs_perf() -> None:
    if not perf_records():
        pytest.skip("needs a perf that may record")


def has_counters() -> bool:
    return "not supported" not in run("perf", "stat", "-e", "cycles:u", "true").stderr


def test_arguments_and_status_pass_through(tmp_path: Path) -> None:
    arguments = ["two words", "$HOME", "*", "", "--help"]
    command = ["sh", "-c", 'printf "%s\\n" "$@"; exit 42', "sh", *arguments]
    result = tdreport(*RECORD, "--", *command, status=42, cwd=tmp_path)
    assert result.stdout.splitlines() == arguments
    assert result.stderr.endswith("\nNext: tdreport\n")


def test_the_next_command_needs_a_new_recording(tmp_path: Path) -> None:
    command = [*RECORD, "-X", "--no-bpf-event", "-o", "a b.data"]
    assert tdreport(*command, "true", cwd=tmp_path).stderr.endswith("Next: tdreport 'a b.data'\n")
    for failing in (["-X", "--no-such-option", "true"], ["./no-such-program"]):
        assert "Next" not in tdreport(*command, *failing, status=None, cwd=tmp_path).stderr


def test_an_earlier_recording_is_kept(tmp_path: Path) -> None:
    (tmp_path / "perf.data").write_text("PERFILE2 earlier")
    tdreport(*RECORD, TIGHT, 0.1, cwd=tmp_path)
    assert (tmp_path / "perf.data.old").read_text() == "PERFILE2 earlier"
    assert report(cwd=tmp_path)["cores"][0]["rows"][0]["dso"] == "tight"


def test_output_names_expand(tmp_path: Path) -> None:
    ranks = {**os.environ, "OMPI_COMM_WORLD_RANK": "3", "SLURM_PROCID": "0"}
    tdreport(*RECORD, "-o", tmp_path / "%h-%r-%p-%%.data", "true", env=ranks)
    (path,) = tmp_path.iterdir()
    host, rank, pid, rest = path.name.rsplit("-", 3)
    assert (host, rank, pid.isdigit(), rest) == (os.uname().nodename, "3", True, "%.data")
    alone = {"PATH": os.environ["PATH"]}
    assert "rank" in tdreport(*RECORD, "-o", tmp_path / "%r", "true", status=1, env=alone).stderr


def test_ctrl_c_leaves_a_whole_file(tmp_path: Path) -> None:
    script = f"'{TIGHT}' 0.1; touch started; exec '{TIGHT}' 60"
    command = ["env", "--default-signal=INT", str(PROGRAM), *RECORD, "sh", "-c", script]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as process:
        while not (tmp_path / "started").exists() and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
    parsed = report(cwd=tmp_path)
    assert parsed["samples"] > 0 and "truncated" not in notices(parsed)


def test_without_perf_the_program_is_not_run(tmp_path: Path) -> None:
    command = ["/bin/sh", "-c", ": >ran"]
    result = tdreport("record", *command, status=1, cwd=tmp_path, env={"PATH": str(tmp_path)})
    assert "linux-perf" in result.stderr and list(tmp_path.iterdir()) == []


def test_a_perf_that_does_not_run_is_as_good_as_none(tmp_path: Path) -> None:
    result = tdreport(*RECORD, "--perf", "false", "touch", "ran", status=1, cwd=tmp_path)
    assert "linux-tools" in result.stderr and list(tmp_path.iterdir()) == []


def test_without_permission_the_remedy_is_the_exact_setting() -> None:
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) not in (1, 2):
        pytest.skip("needs a kernel that lets users count their own programs alone")
    nobody = {"user": 65534} if os.geteuid() == 0 else {}
    try:
        result = tdreport(*RECORD, "-a", "echo", "ran", status=1, cwd="/", **nobody)
    except PermissionError:
        pytest.skip("an ordinary user cannot reach the build")
    assert "sysctl kernel.perf_event_paranoid=0" in result.stderr and result.stdout == ""


def test_a_dry_run_for_a_machine_without_counters_says_so() -> None:
    result = tdreport("record", "--dry-run", "./app")
    assert result.stdout.startswith("perf record ")
    assert ("no-counters" in result.stderr) == ("cpu-clock" in result.stdout) != has_counters()


def test_without_counters_time_is_recorded(tmp_path: Path) -> None:
    if has_counters():
        pytest.skip("this machine has counters")
    result = tdreport("record", *RECORD[2:], "--call-graph", "fp", TIGHT, 0.1, cwd=tmp_path)
    ours, last = [line for line in result.stderr.splitlines() if not line.startswith("[ perf")]
    assert "no hardware counters" in ours and "time alone" in ours and last == "Next: tdreport"
    parsed = report(cwd=tmp_path)
    assert parsed["events"][0]["name"].startswith("cpu-clock")
    assert parsed["cores"][0]["rows"][0]["dso"] == "tight"


def test_a_signal_to_tdreport_alone_reaches_perf(tmp_path: Path) -> None:
    script = f"touch started; exec '{TIGHT}' 60"
    command = [str(PROGRAM), *RECORD, "-X", "--no-bpf-event", "sh", "-c", script]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while not (tmp_path / "started").exists() and process.poll() is None:
            time.sleep(0.02)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert "truncated" not in notices(report(cwd=tmp_path))


def test_nohup_reaches_the_program(tmp_path: Path) -> None:
    script = "kill -HUP $$; echo alive"
    command = [*RECORD, "-X", "--no-bpf-event", "sh", "-c", script]
    assert run("nohup", PROGRAM, *command, cwd=tmp_path).stdout == "alive\n"
