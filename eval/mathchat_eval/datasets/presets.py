"""The data sets that are known by name."""

from dataclasses import dataclass

SAMPLE = "sample"
HUB_PREFIX = "hf:"


@dataclass(frozen=True)
class Preset:
    """A well-known data set on the hub."""

    summary: str
    repository: str
    configs: tuple[str, ...] = ()
    test_only: bool = False
    """Whether all its problems are for testing, whatever the hub calls their split."""
    training: str | None = None
    """The preset that holds its training split, where it has none of its own."""


PRESETS = {
    "math": Preset(
        "MATH: 5,000 test and 7,500 training problems",
        "EleutherAI/hendrycks_math",
        configs=(
            "algebra",
            "counting_and_probability",
            "geometry",
            "intermediate_algebra",
            "number_theory",
            "prealgebra",
            "precalculus",
        ),
    ),
    "math500": Preset(
        "MATH-500: 500 of MATH's test problems",
        "HuggingFaceH4/MATH-500",
        test_only=True,
        training="math",
    ),
    "gsm8k": Preset("GSM8K: grade-school word problems", "openai/gsm8k", configs=("main",)),
    "aime": Preset("The 30 problems of AIME 2024", "HuggingFaceH4/aime_2024", test_only=True),
}


def bundled_sources() -> dict[str, str]:
    """Each name that `source` accepts, with a line about it."""
    hub = {name: f"{it.summary} ({HUB_PREFIX}{it.repository})" for name, it in PRESETS.items()}
    return hub | {SAMPLE: "Model-written problems in MATH's format, not MATH; needs no download"}


def preset_for(source: str) -> Preset | None:
    """What is known of a source on the hub, given by its name or its id. None for a local one."""
    if not source.startswith(HUB_PREFIX):
        return PRESETS.get(source)
    repository = source.removeprefix(HUB_PREFIX)
    known = (it for it in PRESETS.values() if it.repository.lower() == repository.lower())
    return next(known, Preset(source, repository))
