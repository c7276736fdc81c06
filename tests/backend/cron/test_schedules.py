from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foredeck.backend.cron.reading import in_words, local_zone, settle
from foredeck.backend.cron.slots import MOST_COUNTED, Timetable
from foredeck.backend.errors import ForedeckError
from foredeck.backend.model.cron import AtSchedule, CronSchedule, EverySchedule

NOW = datetime(2027, 2, 26, 12, tzinfo=UTC)  # A Friday.


def coming(schedule, start=NOW, count=3, tz="Europe/Berlin"):
    timetable = Timetable(settle(schedule, tz, start), start)
    return [f"{moment:%m-%d %H:%M%z}"[:-2] for moment in timetable.coming(timetable.after(start), count)]


@pytest.mark.parametrize(
    ("typed", "runs"),
    [
        ("0 9 * * 1-5", ["03-01 09:00+01", "03-02 09:00+01"]),
        ("  0  9 * *\tmon-FRI\r\n", ["03-01 09:00+01", "03-02 09:00+01"]),
        ("@Daily", ["02-27 00:00+01", "02-28 00:00+01"]),
        ("every 30m", ["02-26 13:30+01", "02-26 14:00+01"]),
        ("Every 1 hour 30 mins", ["02-26 14:30+01", "02-26 16:00+01"]),
        ("every day", ["02-27 13:00+01", "02-28 13:00+01"]),
        ("at 2027-03-01 09:00", ["03-01 09:00+01"]),
        ("at 2027-03-01T09:00Z", ["03-01 10:00+01"]),
        ("at 17:30", ["02-26 17:30+01"]),
        ("at 9:05", ["02-27 09:05+01"]),
        ("in 2h", ["02-26 15:00+01"]),
        (CronSchedule(expr="0 9 * * *", tz="asia/tokyo"), ["02-27 09:00+09", "02-28 09:00+09"]),
        (EverySchedule(every_ms=60_000), ["02-26 13:01+01", "02-26 13:02+01"]),
        (AtSchedule(at_ms=int(NOW.timestamp() + 60) * 1000), ["02-26 13:01+01"]),
    ],
)
def test_a_schedule_is_read_as_people_type_it(typed, runs):
    assert coming(typed, count=2) == runs


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "five cron fields"),
        ("* * * * * *", "five cron fields"),
        ("61 * * * *", "Bad minute"),
        ("0 0 30 2 *", "Bad day-of-month"),
        ("0 0 */31 2 MON#5", "matches no date"),
        ("every 30", "like 30m"),
        ("every 2 months", "like 30m"),
        ("every monday", "use cron"),
        ("every 5s", "from a minute"),
        ("every 999999999w", "to a year"),
        ("in 999999999w", "too far"),
        ("at 2020-01-01 09:00", "has passed"),
        ("at 0001-01-01", "has passed"),
        ("at noon", "Write a time"),
        ("at 25:00", "Write a time"),
        (AtSchedule(at_ms=10**30), "too far"),
        (CronSchedule(expr="0 9 * * *", tz="Mars/Olympus"), "no such time zone"),
        (CronSchedule(expr="0 9 * * *", tz="../etc/passwd"), "no such time zone"),
        (CronSchedule(expr="0 9 * * *", tz="Europe"), "no such time zone"),
    ],
)
def test_a_bad_schedule_is_refused_with_the_cause(typed, cause):
    with pytest.raises(ForedeckError, match=cause):
        settle(typed, "Europe/Berlin", NOW)


@given(st.sampled_from(["", "at ", "in ", "every "]), st.text("0123456789*/,-#L :mhT+Z²", max_size=24))
def test_no_text_gets_anything_but_a_schedule_or_a_refusal(start, rest):
    try:
        assert in_words(settle(start + rest, "Europe/Berlin", NOW))
    except ForedeckError as error:
        assert error.details["field"] == "schedule"


def test_a_schedule_is_put_into_words():
    assert [in_words(settle(text, "UTC", NOW)) for text in ("0 9 * * 1-5", "every 90m", "every 60m", "in 1d")] == [
        "At 09:00 on Monday through Friday (UTC)",
        "Every 1 hour 30 minutes",
        "Every hour",
        "Once, at 2027-02-27 12:00 (UTC)",
    ]


def test_the_default_zone_is_the_callers():
    assert local_zone({"TZ": ":Asia/Tokyo"}) == "Asia/Tokyo"
    assert local_zone({"TZ": "nonsense"}) == local_zone({})


def test_a_time_that_spring_leaves_out_runs_once_just_after():
    eve = datetime(2027, 3, 27, 12, tzinfo=UTC)
    assert coming("15,45 2 * * *", eve) == ["03-28 03:00+02", "03-29 02:15+02", "03-29 02:45+02"]


def test_a_time_that_autumn_repeats_runs_once_and_an_hourly_job_runs_in_both_hours():
    eve, in_the_second_pass = datetime(2027, 10, 30, 23, 45, tzinfo=UTC), datetime(2027, 10, 31, 1, 10, tzinfo=UTC)
    assert coming("30 2 * * *", eve, 2) == ["10-31 02:30+02", "11-01 02:30+01"]
    assert coming("30 2 * * *", in_the_second_pass, 1) == ["11-01 02:30+01"]
    assert coming("30 * * * *", eve) == ["10-31 02:30+02", "10-31 02:30+01", "10-31 03:30+01"]


def test_years_of_missed_slots_are_not_counted_one_by_one():
    later = NOW + timedelta(days=4000)
    due = Timetable(CronSchedule(expr="* * * * *"), NOW).due(NOW, later, timedelta(hours=1))
    assert (due.slot, due.missed) == (later, MOST_COUNTED)


@given(st.sampled_from(["*/10 * * * *", "every 7m"]), st.lists(st.integers(-600, 600), max_size=80))
def test_however_the_clock_jumps_no_slot_is_offered_twice(text, minutes):
    timetable, ran = Timetable(settle(text, "Europe/Berlin", NOW), NOW), []
    for minute in minutes:
        ran.append(timetable.after(NOW + timedelta(minutes=minute)))
        timetable = timetable.taking(ran[-1])
    assert len(set(ran)) == len(ran)
