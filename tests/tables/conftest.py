"""Recordings that the tests of every format share."""

from pathlib import Path

import pytest

from fixtures.simulator import Method, example, nested, simulate, zipf

SCENARIOS = {
    "example": (example, "sapphirerapids", Method(level=3), 3000),
    "hybrid": (example, "alderlake", Method(level=2), 2000),
    "five": (lambda: zipf(60, names="long"), "zen4", Method(level=2), 2000),
    "hostile": (lambda: zipf(12, names="hostile"), "neoverse-v2", Method(level=1), 3000),
    "blended": (nested, "sapphirerapids", Method(level=1), 2000),
    "plain": (lambda: zipf(8), "plain", Method(level=1), 500),
    "tuned": (lambda: example(pressure=0.05), "sapphirerapids", Method(level=3), 3000),
}


class Recordings(dict[str, Path]):
    """Writes each scenario when it is first asked for."""

    def __init__(self, factory: pytest.TempPathFactory) -> None:
        super().__init__()
        self.factory = factory

    def __missing__(self, name: str) -> Path:
        program, cpu, method, windows = SCENARIOS[name]
        self[name] = self.factory.mktemp(name) / f"{name}.data"
        simulate(self[name], program(), cpu, method, windows)
        return self[name]


@pytest.fixture(scope="session")
def recordings(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    return Recordings(tmp_path_factory)


@pytest.fixture(params=[name for name in SCENARIOS if name != "tuned"])
def recording(request: pytest.FixtureRequest, recordings: dict[str, Path]) -> Path:
    return recordings[request.param]
