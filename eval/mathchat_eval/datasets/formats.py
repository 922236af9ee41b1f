"""One reader for every format of data file."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from mathchat.errors import InputError
from mathchat.files import read_text
from mathchat_eval.datasets.arrow_rows import parquet_rows, saved_rows
from mathchat_eval.datasets.csv_rows import csv_rows
from mathchat_eval.datasets.json_rows import json_rows
from mathchat_eval.datasets.rows import OnFault, Row, refuse

MAX_MEGABYTES = 512
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
DATA_SUFFIXES = (*_JSON_SUFFIXES, ".csv", ".tsv", ".parquet", ".arrow")

_FOREIGN = {
    b"PK\x03\x04": "a workbook or a zip archive. Save the sheet as CSV, or unpack the archive",
    b"\xd0\xcf\x11\xe0": "a workbook. Save the sheet as CSV",
    b"\x1f\x8b": "compressed. Unpack it with gunzip",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run 'git lfs pull'",
}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


def read_rows(
    path: Path, header: Collection[str] = (), on_fault: OnFault = refuse
) -> Iterator[Row]:
    """The rows of a JSONL, JSON, CSV, TSV, Parquet or Arrow file, without the blank ones.

    `header` holds column names, in any case: a table's header is the row with the most of them,
    and a title above it is passed over. A bad row's message goes to `on_fault`.
    """
    start = _first_bytes(path)
    suffix = path.suffix.lower()
    for mark, what in _FOREIGN.items():
        if start.startswith(mark):
            raise InputError(f"{path}: this file is {what}.")
    if suffix == ".parquet" or start.startswith(b"PAR1"):
        return parquet_rows(path, MAX_MEGABYTES)
    if suffix == ".arrow":
        return saved_rows(path, MAX_MEGABYTES)
    text = read_text(path, max_megabytes=MAX_MEGABYTES)
    if suffix in _JSON_SUFFIXES or _JSON_START.match(text):
        return json_rows(text, str(path), header, on_fault)
    return csv_rows(text, str(path), header, on_fault)


def _first_bytes(path: Path) -> bytes:
    try:
        if path.is_fifo():  # A pipe can be read only once.
            return b""
        with path.open("rb") as file:
            return file.read(32)
    except OSError as error:
        raise InputError(f"{path}: can't read it ({error.strerror}). Check the path.") from None
