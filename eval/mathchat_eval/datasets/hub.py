"""The tables of a data set on the Hugging Face hub, by way of `datasets` and its cache."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mathchat.errors import InputError
from mathchat_eval.datasets.arrow_rows import table_rows
from mathchat_eval.datasets.columns import find_columns
from mathchat_eval.datasets.entries import Table
from mathchat_eval.datasets.findings import Findings
from mathchat_eval.datasets.presets import HUB_PREFIX, Preset
from mathchat_eval.datasets.spec import DatasetSpec
from mathchat_eval.datasets.splits import TEST, choose_split, split_name

PROBE_SECONDS = 5
REQUEST_SECONDS = 10

_LOCAL_COPY = (
    "To use a local copy, name its file or folder: 'source: path/to/folder' in the config, "
    "or '--dataset path/to/test.jsonl' after 'mathchat run'."
)


def hub_tables(preset: Preset, spec: DatasetSpec, findings: Findings) -> list[Table]:
    """The chosen split of each config. With no hub, only a cached copy of the same will do."""
    name = HUB_PREFIX + preset.repository
    if Path(preset.repository).is_dir():  # `datasets` would read the folder, and not say so.
        raise InputError(
            f"The folder ./{preset.repository} hides {name}. "
            "Name that folder as the source, or run from another one."
        )
    trouble = _probe(preset.repository, spec.revision)
    tables = []
    for config in spec.config or preset.configs or (None,):
        splits = _load(preset.repository, config, spec.revision, trouble)
        if trouble:
            _check_cached(next(iter(splits.values())), config, spec.revision, name, trouble)
        if preset.test_only:
            splits = {TEST: splits[choose_split(None, splits, name)]}
        split = choose_split(spec.split, splits, name)
        source = " ".join(filter(None, (name, config, split)))
        rows = list(table_rows(splits[split].data.to_batches(), source))
        tables.append(Table(source, rows, split_name(split)))
        _note_parsed_answers(splits[split], spec, source, findings)
    if trouble:
        findings.remark(f"A cached copy of {name} was used: {trouble}.")
    return tables


def _probe(repository: str, revision: str | None) -> str | None:
    """Why the hub won't serve the data set, or None. Left alone, `datasets` retries for minutes."""
    from huggingface_hub import HfApi, constants

    import datasets

    if constants.HF_HUB_OFFLINE or datasets.config.HF_HUB_OFFLINE:
        return "the hub is switched off (HF_HUB_OFFLINE or HF_DATASETS_OFFLINE)"
    outcome: list[str | None] = []

    def ask() -> None:
        try:
            HfApi().dataset_info(repository, revision=revision, timeout=PROBE_SECONDS)
        except Exception as error:  # The hub's client raises its HTTP library's errors too.
            outcome.append(_explain(error))
        else:
            outcome.append(None)

    # The client's own timeout doesn't cover looking up the host's name.
    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(PROBE_SECONDS)
    return outcome[0] if outcome else f"the hub gave no answer in {PROBE_SECONDS} s"


def _explain(error: Exception) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status is None:
        return f"the hub can't be reached ({type(error).__name__})"
    if status in (401, 403, 404):
        return f"the hub refused it (HTTP {status}: a wrong id or revision, or it needs HF_TOKEN)"
    return f"the hub refused it (HTTP {status})"


def _load(repository: str, config: str | None, revision: str | None, trouble: str | None) -> Any:
    import datasets

    try:
        with _hub_settings(offline=trouble is not None):
            return datasets.load_dataset(repository, config, revision=revision)
    except Exception as error:  # `datasets` passes on the errors of every library under it.
        cause = " ".join(str(error).split())[:400].removesuffix(".")
        if trouble:
            cause = f"{trouble}, and there is no cached copy"
        elif "config" in cause.lower():
            cause += ". Choose with 'config' under 'dataset'"
        raise InputError(f"Can't load {HUB_PREFIX}{repository}: {cause}. {_LOCAL_COPY}") from None


@contextmanager
def _hub_settings(*, offline: bool) -> Iterator[None]:
    """Settings that both libraries keep in their modules, and take no argument for."""
    from huggingface_hub import constants

    import datasets

    settings: dict[tuple[object, str], object] = {
        (constants, "HF_HUB_OFFLINE"): offline,
        (datasets.config, "HF_HUB_OFFLINE"): offline,
        (constants, "HF_HUB_ETAG_TIMEOUT"): REQUEST_SECONDS,
        # Each of these would call a further host, which the probe didn't try.
        (datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS"): False,
        (datasets.config, "USE_PARQUET_EXPORT"): False,
    }
    before = {key: getattr(*key, None) for key in settings}
    try:
        for (module, name), value in settings.items():
            setattr(module, name, value)
        yield
    finally:
        for (module, name), value in before.items():
            setattr(module, name, value)


def _check_cached(
    data: Any, config: str | None, revision: str | None, name: str, trouble: str
) -> None:
    """Offline, `datasets` gives its newest copy, whichever revision or config that is."""
    commit = Path(data.cache_files[0]["filename"]).parent.name
    if revision and not commit.startswith(revision):
        doubt = f"is of commit {commit:.12}, which may not be '{revision}'. Set 'revision' to it"
    elif config is None and data.info.config_name != "default":
        doubt = f"is of the config '{data.info.config_name}'. Set 'config' to it"
    else:
        return
    raise InputError(f"Can't load {name}: {trouble}, and the cached copy {doubt}. {_LOCAL_COPY}")


def _note_parsed_answers(data: Any, spec: DatasetSpec, source: str, findings: Findings) -> None:
    for name in find_columns(spec.columns, data.column_names, source)["answer"][:1]:
        is_number = getattr(data.features[name], "dtype", "").startswith(("int", "float"))
        if is_number and data.info.builder_name in ("csv", "json"):
            kind = "Answers arrived as numbers, so 007 is 7; a local copy keeps them as written"
            findings.doubt(kind, source)
