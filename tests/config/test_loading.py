"""Configs and prompt files, as people write and save them."""

import pytest

from mathchat.errors import InputError
from mathchat_eval.sweep import Flags, Sweep, load_sweep

GOOD = """\
name: mine
dataset: {source: sample}
models:
  - name: gpt-4.1
    base_url: http://127.0.0.1:1/v1
    price: {input: 1, output: 2}
methods:
  - vanilla
  - kind: mathchat
    max_turns: 4
"""


@pytest.fixture
def load(tmp_path):
    def load(text=GOOD, *settings, **flags):
        path = tmp_path / "sweep.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_sweep(str(path), Flags(settings, **flags))

    return load


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max_turns", "max_turn", r"line 10: unknown key 'max_turn'\. Did you mean 'max_turns'"),
        ("vanilla", "vanila", r"line 8: unknown method 'vanila'\. Did you mean 'vanilla'"),
        ("methods:", "method:", r"line 7: unknown key 'method'\. Did you mean 'methods'"),
        ("output", "ouput", r"line 6: unknown key 'ouput'\. Did you mean 'output'"),
        ("max_turns: 4", "prompt: two_tool", r"line 10: .*Did you mean 'two_tools'"),
        ("max_turns: 4", "tools: [pyton]", r"line 10: .*Did you mean 'python'"),
        ("max_turns: 4", "max_turns: many", r"line 10: methods\.1\.max_turns: .*integer"),
        ("max_turns: 4", "max_turns: true", r"line 10: .*number"),
        ("max_turns: 4", "max_turns: 0", r"line 10: .*greater than 0"),
        ("max_turns: 4", "kind: pot", r"line 10: 'kind' is given twice"),
        ("max_turns: 4", "label: vanilla", r"line 7: .*own 'label'"),
        ("max_turns: 4", 'prompt: {final_answer: "\\boxed{}"}', r"line 10: double quotes"),
        ("    max_turns", "\tmax_turns", r"line 10: .*not tabs"),
        ("- kind: mathchat", "- label: x", r"line 9: .*'kind: NAME'"),
        ("vanilla", "nowhere:method", r"line 8: can't import 'nowhere'"),
        ("http://127", "127", r"line 5: .*expected a URL"),
        ("dataset: {source: sample}\n", "", r"'dataset' is missing"),
        ("name: mine", "name: ../up", r"line 1: .*no slash"),
        ("name: mine", "name: !!python/object/apply:os.getcwd []", r"line 1: YAML tags"),
        ("name: mine", "name: " + "[" * 5000, r"line 1: nested over 32"),
        ("name: mine", "name: &a [*a]", r"line 1: over .* levels"),
        ("name: mine", "extends: sweep.yaml", r"line 1: 'extends' goes in a circle"),
    ],
)
def test_a_fault_is_named_with_its_file_line_and_fix(load, old, new, message):
    with pytest.raises(InputError, match=rf"sweep\.yaml.*{message}"):
        load(GOOD.replace(old, new))


@pytest.mark.parametrize("line", ["api_key: sk-s3cret", "api_key_env: sk-s3cret"])
def test_a_key_pasted_into_a_config_is_refused_and_not_repeated(load, line):
    with pytest.raises(InputError) as raised:
        load(GOOD.replace("price: {input: 1, output: 2}", line))
    assert "s3cret" not in str(raised.value)


def test_an_alias_bomb_is_refused(load):
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20))
    with pytest.raises(InputError, match="100,000 values"):
        load(bomb)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(load, encoding):
    text = GOOD.replace("mine", "café")
    assert load(text.replace("\n", "\r\n").encode(encoding)) == load(text)


def test_an_encoding_is_never_guessed(load):
    with pytest.raises(InputError, match=r"line 1: the byte 0xE9.*Save it as UTF-8"):
        load(GOOD.replace("mine", "café").encode("cp1252"))


def test_a_grid_of_too_many_cells_is_refused_before_any_is_built(load):
    axis = str(list(range(1, 1001)))
    settings = f"models=[{{name: m, grid: {{top_k: {axis}}}}}]"
    with pytest.raises(InputError, match=r"1 × 1,000 × 1,000.*at most 10,000"):
        load(GOOD, settings, f"methods=[{{kind: unknown, grid: {{n: {axis}}}}}]")


def test_several_base_urls_are_replicas():
    urls = ["http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"]
    assert load_sweep("starter", Flags(base_url=urls)).models[0].urls == tuple(urls)
    assert load_sweep("starter", Flags(base_url=urls[:1])).models[0].base_url == urls[0]


def test_a_file_pasted_from_a_page_reads_the_same(load):
    assert load(f"```yaml\n{GOOD}```\n".replace(" ", "\xa0")) == load()


def test_a_resolved_config_loads_again_as_itself(load):
    sweep = load()
    assert Sweep.model_validate(sweep.model_dump(mode="json")) == sweep


def test_set_reaches_entries_by_index_name_or_star(load):
    sweep = load(
        GOOD,
        "methods.*.temperature=0.5",
        "methods.vanilla.label=plain",
        "methods.1.prompt.strategy=Guess.",
        "models.gpt-4.1.top_p=1e-1",
        "budget.usd=3",
    )
    plain, mathchat = sweep.methods
    assert (plain.title, plain.temperature, mathchat.temperature) == ("plain", 0.5, 0.5)
    assert (mathchat.prompt.strategy, sweep.models[0].top_p, sweep.budget.usd) == ("Guess.", 0.1, 3)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("sampels=2", "Did you mean 'samples'"),
        ("samples", "key=value"),
        ("methods.pot.k=1", "entry"),
    ],
)
def test_a_bad_set_is_named(load, setting, message):
    with pytest.raises(InputError, match=f"--set .*{message}"):
        load(GOOD, setting)


def test_another_model_does_not_inherit_the_price(load):
    assert load(model="gpt-4.1").models[0].price is not None
    other = load(model="other").models[0]
    assert (other.name, other.price, other.base_url) == ("other", None, "http://127.0.0.1:1/v1")


def test_base_url_turns_a_local_model_into_a_served_one():
    (model,) = load_sweep("quickstart", Flags(base_url="http://127.0.0.1:1/v1")).models
    assert (model.provider, model.max_tokens) == ("openai", 300)


def test_a_grid_gives_every_combination_a_label(load):
    grid = "grid: {max_turns: [5, 15], prompt: [mathchat, python]}"
    methods = load(GOOD.replace("max_turns: 4", grid)).methods[1:]
    assert [m.title for m in methods][::3] == [
        "mathchat (max_turns=5, prompt=mathchat)",
        "mathchat (max_turns=15, prompt=python)",
    ]
    assert len({(m.max_turns, m.prompt.strategy) for m in methods}) == 4


def test_paths_are_relative_to_the_file_that_names_them(load, tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base/mine.yaml").write_text("opening: 'Q: {{ problem }}'")
    (tmp_path / "base/base.yaml").write_text(
        GOOD + "  - {kind: vanilla, label: q, prompt: mine.yaml}"
    )
    sweep = load("extends: base/base.yaml\ndataset: {limit: 2}")
    assert sweep.methods[2].prompt.render("opening", problem="1+1") == "Q: 1+1"
    assert (sweep.name, sweep.dataset.source, sweep.dataset.limit) == ("sweep", "sample", 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stratgy: x", "line 2: .*Did you mean 'strategy'"),
        ("opening: '{{ problm }}'", "line 2: .*Did you mean 'problem'"),
        ("opening: Solve it.", "line 2: .*never shows the problem"),
        ("strategy: '{% if %}'", "line 2: .*not a valid template"),
        ("strategy: '{{ opening }}'", "includes itself"),
        ("strategy: [a]", "line 2: .*must be text"),
        ("strategy: '{{ problem | uper }}'", "line 2: .*not a valid template"),
    ],
)
def test_a_fault_in_a_prompt_file_is_found_before_anything_runs(load, tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(f"# mine\n{text}\n")
    with pytest.raises(InputError, match=rf"\.yaml.*{message}"):
        load(GOOD.replace("max_turns: 4", "prompt: mine.yaml"))


def test_latex_braces_survive_in_a_prompt(load):
    prompt = r"prompt: {strategy: '\frac{a}{b^{2}} {#1} \boxed{{{ subject }}}'}"
    method = load(GOOD.replace("max_turns: 4", prompt)).methods[1]
    assert method.prompt.render("strategy", subject="S") == r"\frac{a}{b^{2}} {#1} \boxed{S}"


def test_a_training_recipe_is_sent_to_its_own_command():
    with pytest.raises(InputError, match="mathchat evolve evolve_math"):
        load_sweep("evolve_math")


def test_an_empty_value_that_is_set_is_not_null(load):
    assert load(GOOD, "race={}").race is not None
    assert load(GOOD, "race=").race is None
    assert load(f"---\n{GOOD}---\n# Nothing more.\n") == load()
