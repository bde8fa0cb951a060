"""Level 1 without cycles or slots, where its events count every slot between them."""

import pytest

from tests.models.binder import SMT_ON, bind, named, nodes

LEVEL_1 = {"retiring": 40, "frontend_bound": 30, "bad_speculation": 10, "backend_bound": 20}
TOPDOWN = ["topdown-retiring", "topdown-fe-bound", "topdown-bad-spec", "topdown-be-bound"]
ZEN = {
    "ex_ret_ops": 40,
    "de_src_op_disp.all": 50,
    "de_no_dispatch_per_slot.no_ops_from_frontend": 30,
    "de_no_dispatch_per_slot.backend_stalls": 20,
}


def level_1(counts: dict[str, int], **machine: object) -> dict[str, float]:
    return nodes(bind(*(named(name, 1e6 * n) for name, n in counts.items()), **machine))


@pytest.mark.parametrize(
    "model", ["gracemont", "crestmont", "skymont", "sierraforest", "icelake", "lunarlake"]
)
def test_intel(model: str) -> None:
    assert level_1(dict(zip(TOPDOWN, LEVEL_1.values())), model=model) == pytest.approx(LEVEL_1)


def test_three_events_are_not_the_whole() -> None:
    assert level_1(dict(zip(TOPDOWN[:3], LEVEL_1.values())), model="crestmont") == {}


@pytest.mark.parametrize("model", ["zen4", "zen5"])
def test_amd(model: str) -> None:
    assert level_1(ZEN, model=model) == pytest.approx(LEVEL_1)
    assert level_1(ZEN, model=model, smt=SMT_ON) == {}
    shared = level_1(
        {**ZEN, "de_no_dispatch_per_slot.smt_contention": 100}, model=model, smt=SMT_ON
    )
    halves = {node: share / 2 for node, share in LEVEL_1.items()}
    assert shared == pytest.approx({**halves, "smt_contention": 50})
