"""The tables in a file or a folder."""

from pathlib import Path

from mathchat.errors import InputError, suggest
from mathchat.files import bundled
from mathchat.subjects import MATH_SUBJECTS, subject_name
from mathchat_eval.datasets.columns import header_names
from mathchat_eval.datasets.entries import Table
from mathchat_eval.datasets.findings import Findings
from mathchat_eval.datasets.formats import DATA_SUFFIXES, read_rows
from mathchat_eval.datasets.presets import SAMPLE, preset_for
from mathchat_eval.datasets.spec import DatasetSpec
from mathchat_eval.datasets.splits import choose_split, is_split, split_of_path

MAX_FILES = 100_000

_METADATA = {"dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json"}
# A copy from the hub may hold the same problems again, in one folder for each other config.
_DEFAULT_CONFIGS = ("data", "default", "main")


def local_path(source: str) -> Path | None:
    """The file or folder that `source` stands for. None for a source on the hub."""
    if source == SAMPLE:
        return bundled("configs") / SAMPLE
    return None if preset_for(source) else Path(source)


def local_tables(root: Path, spec: DatasetSpec, findings: Findings) -> list[Table]:
    """The file `root` as a table, or the files of the chosen split under the folder `root`."""
    files = _chosen_files(root, spec, findings) if root.is_dir() else [root]
    header = header_names(spec.columns)
    tables = []
    for file in files:
        rows = list(read_rows(file, header, findings.bad_row))
        name = _name_in_tree(file, root)
        subjects = (subject_name(part) for part in (file.stem, file.parent.name))
        subject = next((it for it in subjects if it in MATH_SUBJECTS), "")
        alone = file.suffix.lower() == ".json" and len(rows) == 1 and not is_split(file.stem)
        tables.append(
            Table(
                str(file),
                rows,
                split=split_of_path(file.relative_to(root)) or split_of_path(name),
                subject=subject if root.is_dir() else "",
                id=name.as_posix() if alone and root != file else "",
            )
        )
    return tables


def data_files(folder: Path) -> list[Path]:
    """The data files under `folder`, without hidden files and the hub's descriptions."""
    files = []
    for count, path in enumerate(folder.rglob("*")):
        if count >= MAX_FILES:
            raise InputError(f"{folder}: over {MAX_FILES:,} files. Name the data's own folder.")
        hidden = any(part.startswith((".", "~$", "__")) for part in path.relative_to(folder).parts)
        is_data = path.suffix.lower() in DATA_SUFFIXES and path.name not in _METADATA
        if is_data and not hidden and not path.is_dir():
            files.append(path)
    return sorted(files)


def _name_in_tree(file: Path, root: Path) -> Path:
    """`test/algebra/1.json`, whichever folder of MATH's tree was named as the source."""
    near = [folder for folder in file.parents[:2] if is_split(folder.name)]
    if near:
        return file.relative_to(near[0].parent)
    return file.relative_to(root) if root != file else Path(file.name)


def _chosen_files(root: Path, spec: DatasetSpec, findings: Findings) -> list[Path]:
    files = _of_configs(data_files(root), root, spec.config, findings)
    if not files:
        raise InputError(f"{root}: no data files here. They end in {', '.join(DATA_SUFFIXES)}.")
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
