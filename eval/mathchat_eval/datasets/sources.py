"""The tables of a source: a file, a folder, or a data set on the Hugging Face hub."""

import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mathchat.answers import ANSWER_COLUMNS
from mathchat.errors import InputError, suggest
from mathchat.files import bundled
from mathchat.subjects import MATH_SUBJECTS, subject_name
from mathchat_eval.datasets.columns import ColumnSet, header_names
from mathchat_eval.datasets.formats import DATA_SUFFIXES, arrow_rows, read_rows
from mathchat_eval.datasets.rows import Findings, Table
from mathchat_eval.datasets.spec import HUB_PREFIX, SAMPLE, DatasetSpec, Preset, preset_for
from mathchat_eval.datasets.splits import TEST, choose_split, is_split, split_name, split_of_path
from mathchat_eval.datasets.spreadsheets import WORKBOOK_SUFFIXES

MAX_FILES = 100_000

_SUFFIXES = (*DATA_SUFFIXES, *WORKBOOK_SUFFIXES)
_METADATA = {"dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json"}
# A copy from the hub may hold the same problems again, in one folder for each other config.
_DEFAULT_CONFIGS = ("data", "default", "main")

PROBE_SECONDS = 5

_LOCAL_COPY = (
    "To use a local copy, name its file or folder: 'source: path/to/folder' in the config, "
    "or '--dataset path/to/test.jsonl' after 'mathchat run'."
)


class Part(NamedTuple):
    """One file or one of the hub's splits, with what its name tells about its rows."""

    table: Table
    split: str | None
    subject: str = ""
    id: str = ""
    """The id of its only row, where each problem has a file of its own."""


def parts_of(spec: DatasetSpec, findings: Findings) -> Iterator[Part]:
    """The tables of the chosen split."""
    if preset := preset_for(spec.source):
        return _hub_parts(preset, spec, findings)
    return _local_parts(local_path(spec.source) or Path(), spec, findings)


def local_path(source: str) -> Path | None:
    """The file or folder that `source` stands for. None for a source on the hub."""
    if source == SAMPLE:
        return bundled("configs") / SAMPLE
    return None if preset_for(source) else Path(source)


def _local_parts(root: Path, spec: DatasetSpec, findings: Findings) -> Iterator[Part]:
    """The file `root`, or the files of the chosen split under the folder `root`."""
    header = header_names(name for _, name in spec.columns)
    for file in _chosen_files(root, spec, findings) if root.is_dir() else [root]:
        sheets = spec.config if file == root else ()
        table = Table(str(file), partial(read_rows, file, header, findings, spec.encoding, sheets))
        name = _name_in_tree(file, root)
        split = split_of_path(file.relative_to(root)) or split_of_path(name)
        if file == root:
            yield Part(table, split)
            continue
        subjects = (subject_name(part) for part in (file.stem, file.parent.name))
        subject = next((subject for subject in subjects if subject in MATH_SUBJECTS), "")
        alone = file.suffix.lower() == ".json" and len(table.head) == 1 and not is_split(file.stem)
        yield Part(table, split, subject, name.as_posix() if alone else "")


def _data_files(folder: Path) -> list[Path]:
    """The data files under `folder`, without hidden files and the hub's descriptions."""
    files = []
    for count, path in enumerate(folder.rglob("*")):
        if count >= MAX_FILES:
            raise InputError(f"{folder}: over {MAX_FILES:,} files. Name the data's own folder.")
        hidden = any(part.startswith((".", "~$", "__")) for part in path.relative_to(folder).parts)
        is_data = path.suffix.lower() in _SUFFIXES and path.name not in _METADATA
        if is_data and not hidden and not path.is_dir():
            files.append(path)
    # Beside other files, a workbook is most often the one that they were saved from.
    return sorted([file for file in files if file.suffix.lower() in DATA_SUFFIXES] or files)


def _name_in_tree(file: Path, root: Path) -> Path:
    """`test/algebra/1.json`, whichever folder of MATH's tree was named as the source."""
    near = [folder for folder in file.parents[:2] if is_split(folder.name)]
    if near:
        return file.relative_to(near[0].parent)
    return file.relative_to(root) if root != file else Path(file.name)


def _chosen_files(root: Path, spec: DatasetSpec, findings: Findings) -> list[Path]:
    files = _of_configs(_data_files(root), root, spec.config, findings)
    if not files:
        raise InputError(f"{root}: no data files here. They end in {', '.join(_SUFFIXES)}.")
    splits = {file: _split_in(file.relative_to(root), spec.split) for file in files}
    present = {split for split in splits.values() if split}
    if not present:
        return files
    chosen = choose_split(spec.split, present, str(root))
    for file in files:
        if splits[file] is None:
            findings.doubt("Not read, as their names tell no split", str(file))
    return [file for file in files if splits[file] == chosen]


def _split_in(name: Path, wanted: str | None) -> str | None:
    """A file's split, which may have any name where that is the one wanted."""
    named = wanted in (name.stem, name.stem.split("-")[0], *name.parts[:-1])
    return wanted if named and wanted and not is_split(wanted) else split_of_path(name)


def _of_configs(
    files: list[Path], root: Path, configs: tuple[str, ...], findings: Findings
) -> list[Path]:
    tops = {file: file.relative_to(root).parts[0] for file in files}
    folders = {top for file, top in tops.items() if file.parent != root}
    for config in configs:
        if config not in folders:
            advice = suggest(config, folders) if folders else "Remove 'config'."
            raise InputError(f"{root} has no folder for the config '{config}'. {advice}")
    default = next((name for name in _DEFAULT_CONFIGS if name in folders), None)
    if not configs and default and (root / "README.md").is_file():
        configs = (default,)
        for other in sorted(set(tops.values()) - {default}):
            findings.doubt(f"Not read, as '{default}' is the default config", other)
    return [file for file in files if not configs or tops[file] in configs]


def _hub_parts(preset: Preset, spec: DatasetSpec, findings: Findings) -> Iterator[Part]:
    """The chosen split of each config. With no hub, only a cached copy of the same will do."""
    name = HUB_PREFIX + preset.repository
    if Path(preset.repository).is_dir():  # `datasets` would read the folder, and not say so.
        raise InputError(
            f"The folder ./{preset.repository} hides {name}. "
            "Name that folder as the source, or run from another one."
        )
    trouble = _probe(preset.repository, spec.revision)
    if trouble:
        findings.remark(f"A cached copy of {name} was used: {trouble}.")
    for config in spec.config or preset.configs or (None,):
        splits = _load(preset.repository, config, spec.revision, trouble)
        if trouble:
            _check_cached(next(iter(splits.values())), config, spec.revision, name, trouble)
        if preset.test_only:
            splits = {TEST: splits[choose_split(None, splits, name)]}
        split = choose_split(spec.split, splits, name)
        source = " ".join(filter(None, (name, config, split)))
        data = splits[split]
        batches = data.data.table.to_batches(max_chunksize=1000)
        table = Table(source, partial(arrow_rows, batches, data.features.arrow_schema, source))
        answers = [spec.columns.answer] if spec.columns.answer else ANSWER_COLUMNS
        for column in ColumnSet(table.head).called(answers)[:1]:
            is_number = getattr(data.features.get(column), "dtype", "").startswith(("int", "float"))
            if is_number and data.info.builder_name in ("csv", "json"):
                kind = "Answers arrived as numbers, so 007 is 7; a local copy keeps them as written"
                findings.doubt(kind, source)
        yield Part(table, split_name(split))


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
    from unittest.mock import patch

    import datasets

    # `datasets` takes no argument for these. The last two would each call a further host.
    settings: dict[str, Any] = {"HF_HUB_OFFLINE": trouble is not None}
    settings |= {"HF_UPDATE_DOWNLOAD_COUNTS": False, "USE_PARQUET_EXPORT": False}
    try:
        with patch.multiple(datasets.config, create=True, **settings):
            return datasets.load_dataset(repository, config, revision=revision)
    except Exception as error:  # `datasets` passes on the errors of every library under it.
        cause = " ".join(str(error).split())[:400].removesuffix(".")
        if trouble:
            cause = f"{trouble}, and there is no cached copy"
        elif "config" in cause.lower():
            cause += ". Choose with 'config' under 'dataset'"
        raise InputError(f"Can't load {HUB_PREFIX}{repository}: {cause}. {_LOCAL_COPY}") from None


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
