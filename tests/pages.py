"""Finds the commands in a page of the manual, and runs them."""

import os
import re
import shlex
from pathlib import Path

from tests.harness import BUILD, PROGRAM, SOURCE, WRAPPER, run


def blocks(page: str, kind: str) -> list[str]:
    text = (SOURCE / page).read_text()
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
