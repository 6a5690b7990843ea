"""Callables that add columns to a batch of Arrow rows, for Spark, Ray Data or a loop of your own.

They can be pickled. Each process loads a callable's profile or model once, at its first batch, so
any file that it names must be at that path on every worker.
"""

from __future__ import annotations

import json
import logging
import uuid
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar, cast

import pyarrow
import pyarrow.compute

from postedit import _arrow, _native
from postedit._arguments import Arguments
from postedit.errors import InputError, UsageError

log = logging.getLogger("postedit")


class _Step:
    _command: ClassVar[str]
    _needs: ClassVar[tuple[str, ...]]
    _takes: ClassVar[tuple[str, ...]] = ()
    #: The options that mean something for a row by itself.
    _options: ClassVar[tuple[str, ...] | None] = None

    def __init__(
        self, *, column: Mapping[str, str] | None = None, langs: str | Sequence[str] | None = None, **options: Any
    ) -> None:
        if unknown := [it for it in options if self._options is not None and it not in self._options]:
            raise UsageError(f"{unknown[0]} is no option for batches; choose among: {', '.join(self._options or ())}")
        self._columns = {role: role for role in self._needs + self._takes} | dict(column or {})
        self._named = [*self._needs, *(column or {})]
        tags = langs.split(",") if isinstance(langs, str) else list(langs or ())
        if len(tags) not in (0, 2):
            raise UsageError('langs takes two languages, as in ("en", "de")')
        self._langs = dict(zip(("source_lang", "target_lang"), tags, strict=False))
        command, _, keywords = Arguments().call(self._command, (), options)
        self._call = (command, ("-",), tuple(keywords))
        # A model that is trained again under the same name must not be taken from the cache.
        self._key = uuid.uuid4()

    def __call__(self, batch: Any) -> Any:
        """The batch with the new columns, as a `pyarrow.RecordBatch` if it was one, or else as a `pyarrow.Table`."""
        is_one = isinstance(batch, pyarrow.RecordBatch)
        rows = batch if is_one else _arrow.to_table(batch)
        added = _arrow.from_bytes(self._apply(self._texts(rows)))
        if taken := [name for name in added.column_names if name in rows.schema.names]:
            raise InputError(f"the rows have a column {taken[0]} already; rename or drop it")
        columns = [*rows.columns, *(it.combine_chunks() for it in added.columns)]
        schema = pyarrow.schema([*rows.schema, *added.schema])
        return (pyarrow.RecordBatch if is_one else pyarrow.Table).from_arrays(columns, schema=schema)

    def _apply(self, texts: bytes) -> bytes:
        return cast(bytes, self._loaded().apply(texts))

    def _loaded(self) -> Any:
        return _load(self._key, self._call)

    def _texts(self, rows: Any) -> bytes:
        names = rows.schema.names
        for role in self._named:
            if self._columns[role] not in names:
                raise InputError(
                    f"the rows have no column {self._columns[role]}; name one of {', '.join(names)}, "
                    f'as in column={{"{role}": "{names[0]}"}}'
                )
        text = pyarrow.large_string()
        columns = {role: rows.column(name).cast(text) for role, name in self._columns.items() if name in names}
        for role, tag in self._langs.items():
            columns[role] = pyarrow.compute.fill_null(columns.get(role, pyarrow.nulls(rows.num_rows, text)), tag)
        return _arrow.to_bytes(pyarrow.table(columns))


@lru_cache(maxsize=4)
def _load(_key: uuid.UUID, call: tuple[Any, ...]) -> Any:
    kinds: dict[str, Any] = {"check": _native.Checker, "estimate": _native.Estimator, "score": _native.Scorer}
    return kinds[call[0]](call)


class Check(_Step):
    """Checks ``mt`` against ``source``, and adds the ``check_`` columns.

    Every row is checked by itself, so the ``consistency`` check finds nothing.
    """

    _command = "check"
    _needs = ("source", "mt")
    _takes = ("source_lang", "target_lang")
    _options = ("profile", "glossary", "dictionary", "spelling")

    def _apply(self, texts: bytes) -> bytes:
        checker = self._loaded()
        known, checked = checker.notes(), super()._apply(texts)
        for note in checker.notes():
            if note not in known:
                log.warning("note: %s", note)
        return checked


class Estimate(_Step):
    """Estimates the post-editing of ``mt``, and adds the ``estimated_`` columns."""

    _command = "estimate"
    _needs = ("source", "mt")
    _takes = ("source_lang", "target_lang", "participant")
    _options = ("model", "encoder", "profile", "glossary", "dictionary", "spelling")


class Score(_Step):
    """Scores ``mt`` against ``reference``, and adds a column for each metric. A row that lacks either gets nulls.

    `lang` is the translations' language. It is needed, since every batch must be cut into words alike.
    """

    _command = "score"
    _needs = ("mt", "reference")

    def __init__(self, *, lang: str, column: Mapping[str, str] | None = None, **options: Any) -> None:
        super().__init__(column=column, lang=lang, **options)

    def _apply(self, texts: bytes) -> bytes:
        return cast(bytes, self._loaded().apply(texts)[0])

    def statistics(self, batch: Any) -> pyarrow.Table:
        """One row, whose ``statistics`` sum up the batch for `corpus`."""
        sums = self._loaded().apply(self._texts(_arrow.to_table(batch)))[1]
        return pyarrow.table({"statistics": [json.dumps(sums)]})

    def corpus(self, statistics: Iterable[str]) -> dict[str, dict[str, Any]]:
        """Each metric's score of all the batches together, to the last digit as on one machine."""
        sums = [sum(column) for column in zip(*map(json.loads, statistics), strict=True)]
        if not any(sums):
            raise InputError("no row has both an MT and a reference")
        return cast(dict[str, dict[str, Any]], json.loads(self._loaded().corpus(sums)))
