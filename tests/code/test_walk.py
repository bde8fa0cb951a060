"""The manual's walk from a finding to a fix, on a real program."""

from pathlib import Path

import pytest

from tests.harness import SOURCE, perf_records, report, rows
from tests.pages import blocks, run_in


@pytest.mark.slow
def test_the_finding_names_the_line_and_the_fix_helps(tmp_path: Path) -> None:
    if not perf_records():
        pytest.skip("needs a perf that may record")
    (tmp_path / "fixtures").symlink_to(SOURCE / "fixtures")
    run_in(tmp_path, "".join(blocks("docs/reading.md", "sh needs-fortran")), HOME=str(tmp_path))
    slow, fast = (report(tmp_path / f"{name}.data", "--by", "line") for name in ("slow", "fast"))
    assert next(iter(slow["cores"][0]["rows"]))["name"] == "stencil.f90:33"
    assert rows(fast)["stencil.f90:33"]["samples"] < rows(slow)["stencil.f90:33"]["samples"]
