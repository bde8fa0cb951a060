"""What the benchmark asks of a set of scored rows."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from bench.traces.score import Row, Score

DEFAULT_SECONDS = 5


def scores(rows: Sequence[Row], name: Callable[[Row], str]) -> dict[str, Score]:
    groups = defaultdict(list)
    for row in rows:
        groups[name(row)].append(row)
    return {group: Score(members) for group, members in groups.items()}


def setting(row: Row) -> str:
    return f"{row.method}, {row.run.seconds:g} s, skid {row.run.skid}"


def wrong_claims(rows: Sequence[Row]) -> Iterator[str]:
    for name, score in scores(rows, setting).items():
        if score.ok_over_5 > 1:
            yield f"{name}: {score.ok_over_5:.1f}% of ok rows are over 5 points off"
        if score.worst_ok > 8:
            yield f"{name}: an ok row is {score.worst_ok:.1f} points off"
        if score.coverage < 90:
            yield f"{name}: {score.coverage:.0f}% of intervals hold the truth"
        if score.wrong_verdicts > 2:
            yield f"{name}: {score.wrong_verdicts:.1f}% of verdicts are wrong"

    own = [row for row in rows if not row.run.stacks]
    grouped = [row for row in own if row.method in ("leader", "-F :S")]
    for name, score in scores(grouped, lambda row: f"{row.program}: {setting(row)}").items():
        limit = score.raw_error / 2 if name.startswith("solver:") else score.raw_error + 0.15
        if score.error > limit:
            yield f"{name}: the error is {score.error:.2f}, and {score.raw_error:.2f} with --raw"


def misses(rows: Sequence[Row]) -> Iterator[str]:
    """The wrong claims, and where the default recording says too little."""
    yield from wrong_claims(rows)
    own = [row for row in rows if not row.run.stacks]
    default = [r for r in own if r.method == "events" and r.run.seconds == DEFAULT_SECONDS]
    for name, score in scores(default, lambda row: f"{row.model}, skid {row.run.skid}").items():
        if score.verdict_time < 60:
            yield f"{name}: {score.verdict_time:.0f}% of the time has a verdict"
        if name.endswith("skid 0") and score.error > 0.8:
            yield f"{name}: the error is {score.error:.2f}"
