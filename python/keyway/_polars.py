"""Polars frames, which need no pyarrow."""

import re
from collections.abc import Sequence
from itertools import compress
from typing import Any

from ._error import Error
from ._keyway import NEW_COLUMN, ORIGIN_COLUMN, graft
from ._work import Work

_RECORDS_PER_CATEGORY = 16
_LEAST_CHUNK = 2000
# Arrow formats that Polars does not read: for most of them it prints a panic.
_LACKED = re.compile(rb"d:\d+,-|d:.*,.*,256$|ti|\+[urv]|ts.:[+-]\d\d:?(?!00)\d\d")
_CAST_HINT = "cast that column in the table, or name the others with add"


def convert(frame: Any, reads: Sequence[bool], tries_the_rest: bool, keeps_chunks: bool) -> Any:
    """Exporting a column may copy it, and gives an object's address, so some keep only their names."""
    import polars

    columns, converted, unwanted = frame.get_columns(), frame.clone(), []
    for place, (column, is_read) in enumerate(zip(columns, reads)):
        is_usable = (is_read or tries_the_rest) and column.dtype != polars.Object
        if is_read and not is_usable:
            raise Error(f"column {column.name!r} holds Python objects", "make them text", usage=True)
        if not is_usable:
            unwanted.append(place)
    if not unwanted:
        return converted
    read = list(compress(columns, reads))
    if keeps_chunks and _share_big_chunks(read):  # with nulls beside them, they would be copied into one
        filler = read[0].to_physical()
    else:
        filler = polars.Series([None]).new_from_index(0, frame.height)
    for place in unwanted:
        converted.replace_column(place, filler.alias(columns[place].name))
    return converted


def _share_big_chunks(columns: Sequence[Any]) -> bool:
    if not columns or not 1 < columns[0].n_chunks() <= len(columns[0]) // _LEAST_CHUNK:
        return False
    lengths = columns[0].chunk_lengths()
    return all(column.chunk_lengths() == lengths for column in columns[1:])


def _export(frame: Any) -> object:
    """A frame would be copied into one chunk, but a column of structs is not."""
    return (frame.to_struct() if _share_big_chunks(frame.get_columns()) else frame).__arrow_c_stream__()


class Keys:
    """Records that are only matched, and reach no output, in a form that Polars gives without a copy.

    A Categorical goes as the codes that it holds, so its dictionary may have other frames' categories too.
    """

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        frame = self._frame
        categories = list(map(_categories_of, frame.get_columns()))
        if all(texts is None for texts in categories):
            return _export(frame)
        codes = frame.clone()
        for place, texts in enumerate(categories):
            if texts is not None:
                codes.replace_column(place, frame.to_series(place).to_physical())
        dictionaries = tuple(None if texts is None else texts.__arrow_c_stream__() for texts in categories)
        return graft(frame.clear().__arrow_c_stream__(), _export(codes), dictionaries)


def _categories_of(column: Any) -> Any:
    """The text of each code up to the column's greatest, if those are few; else None."""
    import polars

    if not isinstance(column.dtype, polars.Categorical) or not hasattr(column.cat, "to"):
        return None
    codes = column.to_physical()
    greatest = codes.max()
    if greatest is None or (greatest + 1) * _RECORDS_PER_CATEGORY > len(column):
        return None
    every = polars.int_range(greatest + 1, eager=True).cast(codes.dtype)
    return every.cat.to(column.dtype).cast(polars.String).rechunk()


def attach(work: Work, frame: Any) -> Any:
    import polars

    with work.reading():
        for name, kind in work.call.formats():
            if _LACKED.match(kind):
                message = f"Polars lacks the type of the added column {name!r} (Arrow's {kind.decode()!r})"
                raise Error(message, _CAST_HINT, usage=True)
        try:
            changes = polars.Series(work.call).struct.unnest().get_columns()
        except polars.exceptions.PanicException as error:
            raise Error(f"Polars lacks the type of an added column: {error}", _CAST_HINT, True) from error
    for place, column in enumerate(changes):
        # Polars has made the others null.
        if column.dtype == polars.Enum and work.call.dictionary_size(place) > len(column.dtype.categories):
            raise Error(f"column {column.name!r} is given a value that its Enum lacks", "cast it to String")
    targets = [work.call.target(i) for i in range(len(changes))]
    result = frame[changes[targets.index(ORIGIN_COLUMN)]] if ORIGIN_COLUMN in targets else frame.clone()
    for column, target in zip(changes, targets):
        if target >= 0:
            result.replace_column(target, column)
    return result.hstack([column for column, target in zip(changes, targets) if target == NEW_COLUMN])
