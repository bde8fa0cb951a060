"""The pprof export, read back with Google's protocol buffer library."""

import collections
import gzip
from pathlib import Path
from typing import Any

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from fixtures.simulator import Function, Method, Phase, Program, simulate, zipf
from tests.harness import report, shared, tdreport

# Of pprof's profile.proto, the fields in use: number, and type with * if repeated.
_MESSAGES = {
    "Profile": {
        "sample_type": (1, "*ValueType"),
        "sample": (2, "*Sample"),
        "mapping": (3, "*Mapping"),
        "location": (4, "*Location"),
        "function": (5, "*Function"),
        "string_table": (6, "*string"),
        "duration_nanos": (10, "int64"),
        "comment": (13, "*int64"),
        "default_sample_type": (14, "int64"),
    },
    "ValueType": {"type": (1, "int64"), "unit": (2, "int64")},
    "Sample": {"location_id": (1, "*uint64"), "value": (2, "*int64")},
    "Mapping": {"id": (1, "uint64"), "filename": (5, "int64"), "has_functions": (7, "bool")},
    "Location": {"id": (1, "uint64"), "mapping_id": (2, "uint64"), "line": (4, "*Line")},
    "Line": {"function_id": (1, "uint64")},
    "Function": {"id": (1, "uint64"), "name": (2, "int64"), "system_name": (3, "int64")},
}


def exported(data: Path, folder: Path) -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="profile.proto", syntax="proto3")
    for message, fields in _MESSAGES.items():
        described = file.message_type.add(name=message)
        for name, (number, kind) in fields.items():
            field = described.field.add(name=name, number=number)
            field.label = field.LABEL_REPEATED if kind[0] == "*" else field.LABEL_OPTIONAL
            kind = kind.lstrip("*")
            if kind in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    profile = message_factory.MessageFactory(pool).GetPrototype(
        pool.FindMessageTypeByName("Profile")
    )
    tdreport(data, "-o", folder / "profile.pb.gz")
    return profile.FromString(gzip.decompress((folder / "profile.pb.gz").read_bytes()))


def stacks(profile: Any) -> list[list[tuple[str, str]]]:
    """For each sample, its functions and their binaries from the leaf up."""
    text = profile.string_table
    names = {function.id: text[function.name] for function in profile.function}
    binaries = {0: "", **{mapping.id: text[mapping.filename] for mapping in profile.mapping}}
    places = {
        location.id: (names[location.line[0].function_id], binaries[location.mapping_id])
        for location in profile.location
    }
    assert 0 not in places and len(places) == len(profile.location)
    return [[places[location] for location in sample.location_id] for sample in profile.sample]


def assert_matches_report(data: Path, folder: Path) -> None:
    profile, parsed = exported(data, folder), report(data)
    events = [profile.string_table[kind.type] for kind in profile.sample_type]
    assert profile.string_table[0] == ""
    assert events == [event["name"] for event in parsed["events"]]
    found: collections.Counter[tuple[str, ...]] = collections.Counter()
    for stack, sample in zip(stacks(profile), profile.sample):
        for event, value in zip(events, sample.value, strict=True):
            found[(*stack[0], event)] += value
    expected: collections.Counter[tuple[str, ...]] = collections.Counter()
    for row in (row for core in parsed["cores"] for row in core["rows"]):
        expected.update({(row["name"], row["dso"] or "", e): n for e, n in row["counts"].items()})
    assert +found == +expected, data


@pytest.mark.parametrize(
    "cpu, method",
    [("alderlake", Method()), ("zen4", Method(sampling="events", callchains=False))],
)
def test_each_function_has_the_counts_of_the_report(
    tmp_path: Path, cpu: str, method: Method
) -> None:
    program = zipf(20, threads=2, names="hostile", stacks=100)
    simulate(tmp_path / "perf.data", program, cpu, method, windows=1000)
    assert_matches_report(tmp_path / "perf.data", tmp_path)


def test_real_recordings_keep_their_counts(tmp_path: Path) -> None:
    for data in shared("corpus").glob("multi-*.data"):
        assert_matches_report(data, tmp_path)


def test_stacks_and_descriptions(tmp_path: Path) -> None:
    power = Function("pow", 1, callers=["main", "_ZN3Gas8pressureEd"])
    program = Program("hydro", [Phase([power])], {"libm.so.6": ["pow"]})
    simulate(tmp_path / "perf.data", program, windows=100)
    profile = exported(tmp_path / "perf.data", tmp_path)
    text = profile.string_table
    assert stacks(profile) == [
        [("pow", "libm.so.6"), ("Gas::pressure", "hydro"), ("main", "hydro")]
    ]
    assert "_ZN3Gas8pressureEd" in {text[function.system_name] for function in profile.function}
    assert text[profile.mapping[0].filename] == "hydro"
    assert text[profile.default_sample_type] == "cycles"
    assert text[profile.comment[0]] == "Simulated counts"
    assert profile.duration_nanos > 0 and not any(str(tmp_path) in each for each in text)


def test_counts_without_samples_are_refused(tmp_path: Path) -> None:
    result = tdreport(shared("emulated/n1-stat.data"), "-o", tmp_path / "out.pb.gz", status=1)
    assert "needs samples" in result.stderr
