"""Frames to Arrow files, and back. PyArrow is slow to import, so it is imported only when needed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from postedit.errors import InputError

if TYPE_CHECKING:
    import pyarrow


def is_frame(value: object) -> bool:
    """Whether this is a frame of pandas, Polars or Arrow, or any other that offers Arrow's stream."""
    return hasattr(value, "__arrow_c_stream__") or (hasattr(value, "columns") and hasattr(value, "iloc"))


def to_table(frame: Any) -> pyarrow.Table:
    import pyarrow

    if any(getattr(getattr(frame, "index", None), "names", ())):
        frame = frame.reset_index(drop=any(name in frame.columns for name in frame.index.names))
    try:
        table = pyarrow.table(frame)
    except (pyarrow.ArrowException, TypeError, ValueError) as error:
        raise InputError(f"the frame cannot be read ({error}); give each column one type and a name") from error
    # The row numbers that pandas keeps after filtering are no column of the user's.
    return table.drop_columns([name for name in table.column_names if name.startswith("__index_level_")])


def for_models(frame: Any) -> tuple[pyarrow.Table, dict[str, list[str]]]:
    """A table with its durations in seconds, and the levels of its categorical columns in their order."""
    import pyarrow

    table, levels = to_table(frame).unify_dictionaries(), {}
    for place, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if pyarrow.types.is_duration(column.type):
            seconds = [None if it is None else it.total_seconds() for it in column.to_pylist()]
            table = table.set_column(place, name, pyarrow.array(seconds, pyarrow.float64()))
        elif pyarrow.types.is_dictionary(column.type) and column.num_chunks:
            used = set(column.to_pylist())
            names = [_label(it) for it in column.chunk(0).dictionary.to_pylist() if it in used and it is not None]
            # A list of levels is separated by commas. An empty one has them sorted.
            levels[name] = [] if any("," in it for it in names) else names
    return table, levels


def _label(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def to_bytes(table: pyarrow.Table) -> bytes:
    import pyarrow

    sink = pyarrow.BufferOutputStream()
    with pyarrow.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table.unify_dictionaries())
    return bytes(sink.getvalue())


def from_bytes(file: bytes) -> pyarrow.Table:
    import pyarrow

    return pyarrow.ipc.open_file(file).read_all()


def from_records(records: list[dict[str, Any]]) -> pyarrow.Table:
    """A column for each field that any record has. Objects within are spread out, as in ``hours_low``."""
    import pyarrow

    rows = [_flat(record) for record in records]
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {}
    for name in names:
        try:
            # pandas writes a missing text as NaN.
            columns[name] = pyarrow.array([row.get(name) for row in rows], from_pandas=True)
        except pyarrow.ArrowException as error:
            raise InputError(f"the column {name} cannot be read ({error}); give it one type") from error
    return pyarrow.table(columns)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name, value in record.items():
        row |= _flat(value, f"{prefix}{name}_") if isinstance(value, dict) else {prefix + name: value}
    return row
