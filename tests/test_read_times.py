"""Times in every spelling, rows without one, and events with several."""

import pandas as pd
import pytest

import triadic as td
from triadic._advice import Refusal


def dated(file, *times, column="time", **options):
    return td.read_events(
        file(f"members\t{column}\n" + "".join(f"a;b\t{time}\n" for time in times)), **options
    )


@pytest.mark.parametrize(
    ("texts", "options", "expected"),
    [
        (["10:00 01/02/2024"], {"dayfirst": True}, ["2024-02-01 10:00"]),
        (
            ["2024-02-01 10:00 UTC+2", "2024-02-01 10:00 GMT-03:30"],
            {},
            ["2024-02-01 08:00Z", "2024-02-01 13:30Z"],
        ),
        (
            ["1 Feb 2024 10:00 EST", "2024-07-01 10:00:00 CEST"],
            {},
            ["2024-02-01 15:00Z", "2024-07-01 08:00Z"],
        ),
        (["Mon, 14 May 2001 16:39:00 -0700 (PDT)"], {}, ["2001-05-14 23:39Z"]),
        (["Wed Oct 10 20:19:24 +0000 2018"], {}, ["2018-10-10 20:19:24Z"]),
        (["Wed Oct 10 20:19:24 2018 +0200"], {}, ["2018-10-10 18:19:24Z"]),
        (["2024-02-01", "2024-02-01 10:30"], {}, ["2024-02-01", "2024-02-01 10:30"]),
        (
            ["13/02/2024", "14/02/2024 10:30", "1/3/2024 1:05 PM"],
            {},
            ["2024-02-13", "2024-02-14 10:30", "2024-03-01 13:05"],
        ),
        (["1 Feb 2024", "2 Feb 2024 10:30"], {}, ["2024-02-01", "2024-02-02 10:30"]),
        (["2015", "2016-04", "May 2017"], {}, ["2015-01-01", "2016-04-01", "2017-05-01"]),
        (["25-Dec-65", "14-Mar-21"], {}, ["1965-12-25", "2021-03-14"]),
        (["14.03.21", "1.4.21"], {}, ["2021-03-14", "2021-04-01"]),
        (["2024/2/1 9:05"], {}, ["2024-02-01 09:05"]),
        (["24年02月01日"], {"date_format": "%y年%m月%d日"}, ["2024-02-01"]),
        (["86400", "90000"], {"time_unit": "s"}, ["1970-01-02", "1970-01-02 01:00"]),
        (["1600000000000"], {"time_unit": "ms"}, ["2020-09-13 12:26:40"]),
        (["2020"], {"time_unit": "year"}, ["2020-01-01"]),
        (["44269.5"], {"column": "Order Date"}, ["2021-03-14 12:00"]),
        (["20210314"], {"column": "date"}, ["2021-03-14"]),
    ],
)
def test_spellings(file, texts, options, expected):
    assert dated(file, *texts, **options).times.tolist() == list(map(pd.Timestamp, expected))


def test_numbers_stay_numbers(file):
    assert dated(file, 44269, 20210314).times.tolist() == [44269, 20210314]
    assert dated(file, 44269, column="date", time_unit="none").times.tolist() == [44269]
    assert td.as_events(td.Events([[1, 2]], [60]), time_unit="s").times[0] == pd.Timestamp("1970-01-01 00:01")


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["2024-02-01", "now"], "'now' is neither"),
        (["today"], "'today' is neither"),
        (["March 3 10:30"], "neither a number nor a date with a year"),
        (["2024-02-01 10:00 IST"], "IST can mean several"),
        (["2024-02-01 10:00Z", "2024-02-01 11:00"], "has a time zone, but"),
        (["13/02/2024", "02/13/2024"], "has the day first, but"),
    ],
)
def test_what_is_no_clear_time(file, texts, cause):
    with pytest.raises(Refusal, match=f"{cause}.*time=False$"):
        dated(file, *texts)
    with pytest.raises(ValueError, match=cause):
        td.Events([[1]] * len(texts), texts)


def test_year_month_and_day_in_columns(file):
    events = td.read_events(file("members,Year,Month,Day\na;b,2021,March,4\na;c,2021,feb,28\n"))
    assert events.times.tolist() == [pd.Timestamp("2021-02-28"), pd.Timestamp("2021-03-04")]
    assert td.read_events(file("members,Year,Month\na;b,2021,\na;c,2020,3\n")).times.tolist() == [2020, 2021]


@pytest.mark.parametrize("blank", ["", "n.d.", "NA", "2021b"])
def test_undated_rows_are_skipped_on_request(file, blank):
    for text in (
        f"members,year\na;b,2020\nc;d,{blank}\n",
        f"paper,author,year\n1,a,2020\n1,b,2020\n2,c,{blank}\n",
    ):
        events = td.read_events(file(text), undated="skip")
        assert (list(events), events.times.tolist(), events.nodes.tolist()) == (
            [("a", "b")],
            [2020],
            ["a", "b"],
        )
        assert (events.times.dtype.kind, "skipped 1 row without a time" in events.notes) == ("i", True)


ROOMS = "room,person,time\nr,a,0\nr,b,5\ns,c,5\ns,d,9\nr,a,12\nr,c,15\n"


def test_several_times(file):
    with pytest.raises(Refusal, match="the event 'r' has several times, such as in row 7"):
        td.read_events(file(ROOMS))
    assert td.read_events(file(ROOMS), several_times="last").times.tolist() == [9, 15]
    assert td.read_events(file(ROOMS), several_times="first").times.tolist() == [0, 5]
    till = "order,item,time\n1,a,2021-01-01 10:00\n1,b,2021-01-01 {}\n"
    assert td.read_events(file(till.format("10:01"))).times[0].minute == 1
    with pytest.raises(Refusal, match="several times"):
        td.read_events(file(till.format("11:00")))


def test_a_window_makes_one_event_for_each_key(file):
    events = td.read_events(file(ROOMS), window=10)
    assert (list(events), events.times.tolist()) == ([("a", "b"), ("c", "d"), ("a", "c")], [0, 0, 10])
    once = file("event,node,time\n1,a,0\n1,b,0\n2,c,5\n2,d,5\n")
    assert list(td.read_events(once, window=10, event="event")) == [("a", "b"), ("c", "d")]
    assert list(td.read_events(once, window=10)) == [("a", "b", "c", "d")]
    assert list(td.read_events(file("time,person\n1,a\n2,b\n13,a\n"), window=10)) == [("a", "b"), ("a",)]
