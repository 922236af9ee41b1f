import pytest

from mathchat.config.yaml_files import load_mapping
from mathchat.errors import InputError
from mathchat.methods.registry import METHODS
from search.scripts import box, solve

ROUTER = {
    "kind": "router",
    "routes": {"Counting & Probability": {"kind": "vote", "n": 2}, "number_theory": "vanilla"},
    "default": {"kind": "vote", "n": 3},
}


@pytest.mark.parametrize(
    ("subject", "calls"),
    [("counting_and_probability", 2), ("Number Theory", 1), ("Algebra", 3), ("", 3)],
)
def test_the_subject_in_any_spelling_picks_the_method(subject, calls):
    result, _ = solve(ROUTER, lambda _: box(42), subject=subject)
    assert (result.answer, result.usage.calls) == ("42", calls)


def test_a_routed_method_does_just_what_it_does_alone():
    routed = solve(ROUTER, lambda _: box(42), subject="Number Theory")
    assert routed == solve("vanilla", lambda _: box(42), subject="Number Theory")


def router_from(folder, table, more=""):
    (folder / "table.yaml").write_text(table, encoding="utf-8-sig")
    (folder / "method.yaml").write_text(f"kind: router\nroutes: table.yaml\n{more}")
    return METHODS.build(load_mapping(folder / "method.yaml"))


@pytest.mark.parametrize(
    "table",
    [
        "kind: router\nroutes: {Algebra: {kind: pot}}\ndefault: vanilla",
        "routes:\n  algebra: pot\ndefault: vanilla",
        "Algebra: pot\ndefault: vanilla",
    ],
)
def test_the_table_may_be_a_file_beside_the_config(tmp_path, table):
    router = router_from(tmp_path, table)
    assert [router.method_for(name).kind for name in ("Algebra", "Geometry")] == ["pot", "vanilla"]
    assert METHODS.build(router.identity()).identity() == router.identity()
    assert router_from(tmp_path, table, "default: vote").default.kind == "vote"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("Geometry: pot\nAlgbra: pot", r"table.yaml, line 2: .* Did you mean 'Algebra'"),
        ("Precalculus: pot\nprecalc: vanilla", "line 2: .* one subject"),
        ("Algebra: pott", "line 1: unknown method 'pott'"),
        ("routes: {default: pot}", "beside 'routes'"),
        ("routes: table.yaml", "can't name another"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        router_from(tmp_path, table)


def test_a_missing_table_is_refused():
    with pytest.raises(InputError, match="no routes file"):
        METHODS.build({"kind": "router", "routes": "nowhere.yaml"})


def test_other_data_may_have_other_subjects():
    routes = dict.fromkeys(["Algebra 2", "Calculus", "Linear Algebra", "Probability"], "pot")
    assert METHODS.build({"kind": "router", "routes": routes}).method_for("calculus").kind == "pot"
