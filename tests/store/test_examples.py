"""The programs of the worked examples, and the recipe for clusters."""

import hashlib
import shutil
from pathlib import Path

import pytest

from tests.harness import BUILD, WRAPPER, perf_records, report, rows, run
from tests.pages import blocks, run_in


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
    script = blocks("docs/clusters.md", "sh")[0] + blocks("docs/clusters.md", "sh needs-mpi")[0]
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
