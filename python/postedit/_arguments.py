"""From Python's values to a call that the Rust code takes. Frames and sentences cross in memory."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from postedit import _arrow
from postedit.errors import UsageError

#: A switch, a text or a path, or the name and the bytes of an input.
Value: TypeAlias = bool | str | tuple[str, bytes]
#: A command, its arguments, and its keywords.
Call: TypeAlias = tuple[str, list[Value], list[tuple[str, Value]]]

#: The keywords that take tables, so that a dict or a list of rows is one.
_TABLES = frozenset({"content", "enlarge", "glossary", "join", "judgements", "pilot", "pretranslated", "sites"})


class Arguments:
    """Gathers one call, in which each input in memory has a name of its own."""

    def __init__(self) -> None:
        self._names: set[str] = set()

    def call(self, command: str, inputs: Any, options: Mapping[str, Any]) -> Call:
        arguments = self._inputs(inputs)
        keywords = []
        for name, given in options.items():
            if given is not None:
                is_table = name in _TABLES and given is not False
                values = self._inputs(given) if is_table else self._values(_joined(given) if name == "langs" else given)
                keywords += [(name, value) for value in values]
        return command, arguments, keywords

    def lines(self, name: str, sentences: Any) -> Value:
        """A path as it is, or else a text with a sentence on each line."""
        if isinstance(sentences, (str, os.PathLike)):
            return os.fspath(sentences)
        lines = []
        for number, text in enumerate(sentences):
            if not isinstance(text, str):
                raise UsageError(f"{name}, item {number}: {text!r} is no sentence; pass text, or leave it out")
            lines.append(text.replace("\n", " ") + "\n")
        return self._named(name, "".join(lines).encode())

    def _named(self, name: str, content: bytes) -> Value:
        stem, suffix = os.path.splitext(name.replace("/", "-").replace("\\", "-"))
        while stem + suffix in self._names:
            stem += "+"
        self._names.add(stem + suffix)
        return _Bytes((stem + suffix, content))

    def _frame(self, frame: Any) -> Value:
        return self._named("frame.arrow", _arrow.to_bytes(_arrow.to_table(frame)))

    def _inputs(self, data: Any) -> list[Value]:
        if isinstance(data, _Bytes):
            return [data]
        if isinstance(data, (str, os.PathLike)):
            return [os.fspath(data)]
        if isinstance(data, Mapping) or _arrow.is_frame(data):
            return [self._frame(data)]
        if isinstance(data, list) and data and all(_is_row(it) for it in data):
            return [self._frame(_arrow.from_records(data))]
        if isinstance(data, Iterable) and not isinstance(data, bytes):
            return [value for item in data for value in self._inputs(item)]
        raise UsageError(f"{data!r} is no input; pass a path, a data frame, or a list of them")

    def _values(self, value: Any) -> list[Value]:
        if isinstance(value, (bool, _Bytes)):
            return [value]
        if isinstance(value, Mapping):
            return [f"{key}={_joined(item)}" for key, item in value.items()]
        if _arrow.is_frame(value):
            return [self._frame(value)]
        if isinstance(value, (list, tuple)):
            return [it for item in value for it in self._values(item)]
        return [str(value)]


class _Bytes(tuple[str, bytes]):
    """An input in memory, which is not to be taken for a list of two."""


def _joined(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, (list, tuple)) else str(value)


def _is_row(value: Any) -> bool:
    """Whether this is a mapping of cells, and not one of columns."""
    return isinstance(value, dict) and all(isinstance(it, str) or not isinstance(it, Iterable) for it in value.values())
