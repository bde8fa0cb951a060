"""The worked examples, and the commands of their pages."""

import hashlib
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from fixtures.simulator import example, simulate
from tests.harness import BUILD, PROGRAM, SOURCE, WRAPPER, perf_records, report, rows, run


def blocks(page: str, kind: str) -> list[str]:
    text = (SOURCE / "docs" / page).read_text()
    return re.findall(rf"^```{kind}\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)


def run_in(folder: Path, script: str, **environment: str) -> str:
    """As if at the top of the source tree, with tdreport installed."""
    (folder / "build").symlink_to(BUILD)
    tools = folder / "tools"
    tools.mkdir()
    (tools / "python3").symlink_to("/usr/bin/python3")
    (tools / "tdreport").write_text(
        f'#!/bin/sh\nexec {shlex.join([*WRAPPER, str(PROGRAM)])} "$@"\n'
    )
    (tools / "tdreport").chmod(0o755)
    environment |= {"PATH": f"{tools}:{os.environ['PATH']}", "PYTHONPATH": str(SOURCE)}
    return run("sh", "-ec", script, cwd=folder, env={**os.environ, **environment}).stdout


@pytest.mark.parametrize("page", ["comparing.md", "clusters.md", "formats.md"])
def test_commands_run_and_print_what_the_page_shows(tmp_path: Path, page: str) -> None:
    simulate(tmp_path / "perf.data", example(), windows=500)
    commands = blocks(page, "sh")
    printed = " ".join(run_in(tmp_path, "".join(commands)).split())
    for line in "".join(blocks(page, "text")).splitlines():
        assert " ".join(line.split()) in printed
    for output in re.findall(r"^tdreport .* -o (\S+)$", "".join(commands), re.MULTILINE):
        assert "$" in output or (tmp_path / output).stat().st_size > 0


@pytest.mark.parametrize("lanes", [1, 2, 3, 4])
def test_the_kernel_is_sha_256(lanes: int) -> None:
    digests = run(*WRAPPER, BUILD / "fixtures" / "examples" / f"sha-x{lanes}", 3).stdout.split()
    assert digests == [hashlib.sha256(bytes([i]) * 3 * 64).hexdigest() for i in range(12)]


@pytest.mark.slow
def test_the_recipe_under_open_mpi(tmp_path: Path) -> None:
    if not shutil.which("mpirun") or not (BUILD / "fixtures" / "examples" / "uneven").exists():
        pytest.skip("needs Open MPI")
    if not perf_records():
        pytest.skip("needs a perf that may record")
    this_host_alone = {
        "OMPI_MCA_plm": "isolated",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,vader",
        "OMPI_MCA_oob_tcp_if_include": "lo",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    }
    script = blocks("clusters.md", "sh")[0] + blocks("clusters.md", "sh needs-mpi")[0]
    assert "3.141593" in run_in(tmp_path, script, TMPDIR=str(tmp_path), **this_host_alone)
    assert not list(tmp_path.glob("tmp.*"))

    profiles = sorted(tmp_path.glob("rank-*.tdp"))
    merged, singles = report(*profiles), [report(profile) for profile in profiles]
    assert len(profiles) == 4
    assert merged["cores"][0]["rows"][0]["name"] == "integrate"
    assert rows(merged)["integrate"]["samples"] == sum(
        rows(single)["integrate"]["samples"] for single in singles
    )
    assert "times the median" in merged["cores"][0]["ranks"][0]["outlier"]
