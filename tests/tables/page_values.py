"""Reads the packed values of an HTML report's data, as its script does."""

from typing import NamedTuple

from tests.harness import Json


class Value(NamedTuple):
    text: str
    low: str = ""
    high: str = ""
    flagged: str = ""
    change: str = ""
    significant: str = ""
    exact: str = ""


def values_of(view: Json, figures: Json) -> dict[str, Value]:
    """By the quantity's id, for a row or a frame."""
    pairs = zip(view["quantities"], figures["values"], strict=True)
    return {quantity["id"]: Value(*packed.split("|")) for quantity, packed in pairs if packed}


def frames_of(view: Json) -> dict[str, Json]:
    """The figures of the frames that have any, by the name of their function."""
    names = [each.get("name") or view["rows"][each["row"]]["name"] for each in view["functions"]]
    return {
        names[function]: view["frameFigures"][figures]
        for function, figures in zip(view["frames"][::4], view["frames"][3::4])
        if function >= 0 and figures >= 0
    }
