"""The one reader of tables, in every format. In CSV and TSV, every cell stays text."""

import math
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from mathchat.errors import InputError
from mathchat.files import MEGABYTE, EncodingError, open_bytes, read_lines
from mathchat_eval.datasets.json_rows import DECODER, json_rows
from mathchat_eval.datasets.rows import Findings, Number, Row, refuse
from mathchat_eval.datasets.spreadsheets import WORKBOOK_SUFFIXES, csv_rows, workbook_rows

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
DATA_SUFFIXES = (*_JSON_SUFFIXES, ".csv", ".tsv", ".parquet", ".arrow")

_FOREIGN = {
    b"PK\x03\x04": "a zip archive, or a workbook but not .xlsx. Unpack it, or save it as .xlsx",
    b"\xd0\xcf\x11\xe0": "an old or locked workbook. Save it as .xlsx, with no password",
    b"\x1f\x8b": "compressed. Unpack it with gunzip",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run 'git lfs pull'",
}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_BATCH_ROWS = 256


def read_rows(
    path: Path,
    header: Collection[str] = (),
    findings: Findings | None = None,
    encoding: str | None = None,
    sheets: Collection[str] = (),
) -> Iterator[Row]:
    """The rows of a JSONL, JSON, CSV, TSV, Excel, Parquet or Arrow file, without the blank ones.

    `header` holds column names, in any case: a table's header is the row with the most of them,
    and a title above it is passed over. A bad row goes to `findings`, and with none is refused.
    `encoding` is for text that isn't UTF-8, and `sheets` chooses among a workbook's.
    """
    if path.is_fifo():
        raise InputError(f"{path}: a pipe can be read only once. Save it as a file.")
    with open_bytes(path) as file:
        start = file.read(32)
    suffix, on_fault = path.suffix.lower(), findings.bad_row if findings else refuse
    if suffix in WORKBOOK_SUFFIXES and start.startswith(b"PK"):
        return workbook_rows(path, header, on_fault, sheets)
    for mark, what in _FOREIGN.items():
        if start.startswith(mark):
            raise InputError(f"{path}: this file is {what}.")
    if suffix in (".parquet", ".arrow") or start.startswith(b"PAR1"):
        return _arrow_file_rows(path, "Arrow" if suffix == ".arrow" else "Parquet")
    flag = findings.setting("encoding", "cp1252") if findings else ""
    fix = flag and f", or name its encoding, as with {flag}"
    lines = partial(_lines, path, "utf-8" if not encoding or _is_utf8(path) else encoding, fix)
    if suffix in _JSON_SUFFIXES or _is_json(lines()):
        return json_rows(lines(), str(path), header, on_fault)
    return csv_rows(lines, str(path), header, on_fault)


def _lines(path: Path, encoding: str, fix: str = "") -> Iterator[str]:
    with open_bytes(path) as file:
        yield from read_lines(file, str(path), encoding, fix)


def _is_utf8(path: Path) -> bool:
    """A stated encoding is not forced on a file that was saved again as UTF-8."""
    with suppress(EncodingError):
        deque(_lines(path, "utf-8"), maxlen=0)
        return True
    return False


def _is_json(lines: Iterator[str]) -> bool:
    filled = (line for line in lines if line.strip())
    return bool(_JSON_START.match("".join(next(filled, "")[:100] for _ in range(3))))


def _arrow_file_rows(path: Path, kind: str) -> Iterator[Row]:
    import pyarrow
    from pyarrow import parquet

    try:
        if kind == "Arrow":
            with pyarrow.ipc.open_stream(path) as stream:
                yield from arrow_rows(stream, stream.schema, str(path))
        else:
            with parquet.ParquetFile(path, buffer_size=MEGABYTE, pre_buffer=False) as file:
                yield from arrow_rows(file.iter_batches(_BATCH_ROWS), file.schema_arrow, str(path))
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path}: not readable as {kind} ({error}). Copy it again.") from None


def arrow_rows(batches: Iterable[Any], schema: Any, source: str) -> Iterator[Row]:
    """The rows of Arrow record batches, with numbers as text."""
    # `datasets` describes its columns here, in its cache and in the files that it writes.
    described = DECODER.decode((schema.metadata or {}).get(b"huggingface", b"{}").decode())
    features = {field.name: {"_type": "Json"} for field in schema if "json" in str(field.type)[:20]}
    features |= described.get("info", {}).get("features") or {}
    records = (record for batch in batches for record in _floats_as_text(batch).to_pylist())
    for number, record in enumerate(records, 1):
        values = _plain(record, features)
        if any(value not in (None, "") for value in values.values()):
            yield Row(number, values, f"{source}, row {number}")


def _floats_as_text(batch: Any) -> Any:
    """Widens 32-bit floats by way of their digits, so that 0.1 stays 0.1."""
    for index, field in enumerate(batch.schema):
        if str(field.type) == "float":
            widened = batch.column(index).cast("string").cast("double")
            batch = batch.set_column(index, field.name, widened)
    return batch


def _plain(value: Any, feature: Any) -> Any:
    """A value in JSON's types. `feature` may say that it is a label's index, or JSON as text."""
    feature = feature[0] if isinstance(feature, list) else feature or {}
    if isinstance(value, list | tuple):
        inner = feature["feature"] if "_type" in feature and "feature" in feature else feature
        return [_plain(item, inner) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item, feature.get(key)) for key, item in value.items()}
    if feature.get("_type") == "ClassLabel" and isinstance(value, int):
        return feature["names"][value] if 0 <= value < len(feature["names"]) else None
    if feature.get("_type") == "Json" and isinstance(value, str):
        return DECODER.decode(value)
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, float):
        # pandas stores whole numbers as floats, and gaps as NaN, once a column has a gap.
        return Number(repr(value).removesuffix(".0")) if math.isfinite(value) else None
    if isinstance(value, int | Decimal):
        return Number(value)
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)
