"""The commands of docs/outputs.md."""

import re
import shlex
from pathlib import Path

from tests.harness import tdreport
from tests.pages import blocks


def test_documented_commands_write_their_files(recordings: dict[str, Path], tmp_path: Path) -> None:
    (tmp_path / "perf.data").symlink_to(recordings["example"])
    (block,) = blocks("docs/outputs.md", "sh")
    for line in block.splitlines():
        tdreport(*shlex.split(line)[1:], cwd=tmp_path)
    names = re.findall(r"-o (\S+)", block)
    assert names and all("multiply" in (tmp_path / name).read_text() for name in names)
