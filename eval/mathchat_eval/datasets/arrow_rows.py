"""Rows of typed tables: Parquet files, and what `datasets` loads or saves."""

import math
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from mathchat.errors import InputError
from mathchat.files import MEGABYTE
from mathchat_eval.datasets.rows import Number, Row


def parquet_rows(path: Path, max_megabytes: int) -> Iterator[Row]:
    """The rows of a Parquet file."""
    import pyarrow
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            _check_size(path, sum(group.total_byte_size for group in groups), max_megabytes)
            yield from table_rows(file.iter_batches(), str(path))
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path}: not readable as Parquet ({error}). Copy it again.") from None


def saved_rows(path: Path, max_megabytes: int) -> Iterator[Row]:
    """The rows of an Arrow file, as `save_to_disk` writes them."""
    import pyarrow

    try:
        _check_size(path, path.stat().st_size, max_megabytes)
        with pyarrow.ipc.open_stream(path) as batches:
            yield from table_rows(batches, str(path))
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path}: not readable as Arrow ({error}). Save it as Parquet.") from None


def table_rows(batches: Iterable[Any], source: str) -> Iterator[Row]:
    """The rows of Arrow record batches, with numbers as text."""
    records = (record for batch in batches for record in _floats_as_text(batch).to_pylist())
    for number, record in enumerate(records, 1):
        values = _plain(record)
        if any(value not in (None, "") for value in values.values()):
            yield Row(number, values, f"{source}, row {number}")


def _check_size(path: Path, size: int, max_megabytes: int) -> None:
    if size > max_megabytes * MEGABYTE:
        raise InputError(f"{path}: the table is over the limit of {max_megabytes} MB. Split it.")


def _floats_as_text(batch: Any) -> Any:
    """Widens 32-bit floats by way of their digits, so that 0.1 stays 0.1."""
    for index, field in enumerate(batch.schema):
        if str(field.type) == "float":
            widened = batch.column(index).cast("string").cast("double")
            batch = batch.set_column(index, field.name, widened)
    return batch


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        # pandas stores whole numbers as floats, and gaps as NaN, once a column has a gap.
        return Number(repr(value).removesuffix(".0")) if math.isfinite(value) else None
    if isinstance(value, int | Decimal):
        return Number(value)
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)
