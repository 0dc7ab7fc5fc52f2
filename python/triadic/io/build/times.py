"""Takes the times out of a table's cells."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..._advice import Refusal
from ...data.dates import parse_texts
from ...data.times import Times, as_dates, as_times
from ..options import Options
from ..table import TEXT, Column, is_text, plain, to_numbers
from .ids import number

_MONTHS = pa.array(["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"], TEXT)


def to_times(columns: list[Column], options: Options) -> tuple[Times, NDArray[np.bool_]]:
    """Return the times of the rows that have one, and which rows those are.

    Several columns are a date and its time of day, or a year, a month and perhaps a day.
    """
    try:
        values = _values(columns[0] if len(columns) == 1 else _joined(list(map(plain, columns))), options)
    except Refusal:
        raise
    except (ValueError, TypeError) as error:
        raise Refusal(f"{error}; to use the rows' order instead, give", {"time": False}) from error
    dated = ~np.asarray(values.isna())
    if not dated.all():
        values = values[dated]
        values = values.astype(np.int64) if values.dtype.kind == "f" and not (values % 1).any() else values
    times = as_times(values)
    return (as_dates(times, options.time_unit) if options.time_unit else times), dated


def _values(column: Column, options: Options) -> "pd.Index[Any]":
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return pd.Index(column.to_pandas(date_as_object=False))
    if pa.types.is_string(column.type) and not options.date_format:
        with suppress(pa.ArrowInvalid):  # Whole numbers need not be joined into one text first.
            column[:100].cast(pa.int64())
            column = column.cast(pa.int64())
    column = plain(column).cast(TEXT) if options.date_format else plain(column)
    if not options.date_format and (numbers := to_numbers(column)) is not None:
        return pd.Index(numbers, copy=False)
    if not is_text(column):
        return as_times(column.to_pandas(), options.dayfirst)
    codes, texts = number(column)
    return parse_texts(texts, options.dayfirst, options.date_format)[codes]


def _joined(columns: list[Column]) -> Column:
    texts = [pc.utf8_trim_whitespace(column.cast(TEXT)).fill_null("") for column in columns]
    if to_numbers(columns[0]) is None:
        texts[0] = pc.replace_substring_regex(texts[0], r"[ T]00:00:00(\.0+)?$", "")
        return pc.utf8_rtrim_whitespace(pc.binary_join_element_wise(*texts, pa.scalar(" ", TEXT)))
    month = pc.index_in(pc.utf8_lower(pc.utf8_slice_codeunits(texts[1], 0, 3)), _MONTHS)
    texts[1] = pc.coalesce(pc.add(month, 1).cast(TEXT), texts[1])
    parts = [pc.utf8_lpad(pc.replace_substring_regex(own, r"\.0$", ""), 2, "0") for own in texts]
    return pc.binary_join_element_wise(
        *parts, *[pa.scalar("01", TEXT)] * (3 - len(parts)), pa.scalar("-", TEXT)
    )
