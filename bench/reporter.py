"""Runs tdreport for its JSON."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Reporter = Callable[..., Json]


def reporter(tdreport: Path) -> Reporter:
    def report(*arguments: str | Path) -> Json:
        command = [tdreport, *arguments, "--format", "json"]
        parsed: Json = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        return parsed

    return report
