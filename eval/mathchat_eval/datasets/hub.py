"""The tables of a data set on the Hugging Face hub, by way of `datasets` and its cache."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from mathchat.errors import InputError
from mathchat_eval.datasets.arrow_rows import table_rows
from mathchat_eval.datasets.columns import find_columns
from mathchat_eval.datasets.entries import Table
from mathchat_eval.datasets.findings import Findings
from mathchat_eval.datasets.presets import HUB_PREFIX, Preset
from mathchat_eval.datasets.spec import DatasetSpec
from mathchat_eval.datasets.splits import TEST, choose_split, split_name

PROBE_SECONDS = 4
REQUEST_SECONDS = 10

_LOCAL_COPY = (
    "To use a local copy, name its file or folder: '--dataset path/to/test.jsonl', "
    "or 'source: path/to/folder' under 'dataset' in the config."
)


def hub_tables(preset: Preset, spec: DatasetSpec, findings: Findings) -> list[Table]:
    """The chosen split of each config. With no hub, only a cached copy of the same will do."""
    name = HUB_PREFIX + preset.repository
    trouble = _probe(preset.repository, spec.revision)
    tables = []
    for config in spec.config or preset.configs or (None,):
        splits = _load(preset.repository, config, spec.revision, trouble)
        if preset.test_only:
            splits = {TEST: splits[choose_split(None, splits, name)]}
        split = choose_split(spec.split, splits, name)
        source = " ".join(filter(None, (name, config, split)))
        rows = list(table_rows(splits[split].data.to_batches(), source))
        tables.append(Table(rows, split_name(split)))
        _note_parsed_answers(splits[split], spec, source, findings)
    if trouble:
        findings.remark(f"A cached copy of {name} was used: {trouble}.")
    return tables


def _probe(repository: str, revision: str | None) -> str | None:
    """Why the hub won't serve the data set, or None. Left alone, `datasets` retries for minutes."""
    from huggingface_hub import HfApi, constants

    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set"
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
    """Both libraries read these settings from the environment once, and take no argument."""
    from huggingface_hub import constants

    import datasets

    with ExitStack() as stack:
        timeout = min(constants.HF_HUB_ETAG_TIMEOUT, REQUEST_SECONDS)
        stack.enter_context(patch.object(constants, "HF_HUB_ETAG_TIMEOUT", timeout))
        stack.enter_context(patch.object(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False))
        if offline:
            stack.enter_context(patch.object(constants, "HF_HUB_OFFLINE", True))
            stack.enter_context(patch.object(datasets.config, "HF_HUB_OFFLINE", True))
        yield


def _note_parsed_answers(data: Any, spec: DatasetSpec, source: str, findings: Findings) -> None:
    for name in find_columns(spec.columns, data.column_names, source)["answer"][:1]:
        is_number = getattr(data.features[name], "dtype", "").startswith(("int", "float"))
        if is_number and data.info.builder_name in ("csv", "json"):
            kind = "Answers arrived as numbers, so 007 is 7; a local copy keeps them as written"
            findings.doubt(kind, source)
