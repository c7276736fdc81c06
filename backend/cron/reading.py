"""From a schedule as someone gave it to one that is checked and has a time zone, and back to words."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from ..errors import Code, ForedeckError
from ..model.cron import AtSchedule, CronSchedule, EverySchedule, Schedule
from .slots import Timetable

_UNITS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_SPELLINGS = {"hr": "hour", "hrs": "hour"} | {
    word: unit for unit in _UNITS for word in (unit, f"{unit}s", unit[0], unit[:3], f"{unit[:3]}s")
}
_AMOUNT = r"([0-9]{1,9}) ?([a-z]+) ?"
_SHORTEST_MS, _LONGEST_MS = 60_000, 366 * 86_400_000
_LATEST_MS = 7_258_118_400_000  # The year 2200.
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_FORMS = "A schedule is five cron fields (`0 9 * * 1-5`), `every 30m`, `at 2027-03-01 09:00` or `in 2h`."


def settle(given: str | Schedule, tz: str, now: datetime) -> Schedule:
    """`tz` is for a schedule that names no zone of its own."""
    zone = zone_named(tz if isinstance(given, str) else given.tz or tz)
    schedule = _parse(" ".join(given.split()), now.astimezone(zone)) if isinstance(given, str) else given
    if isinstance(schedule, CronSchedule):
        schedule = CronSchedule(expr=_expression(schedule.expr, now))
    elif isinstance(schedule, EverySchedule) and not _SHORTEST_MS <= schedule.every_ms <= _LONGEST_MS:
        raise _invalid("An interval must be from a minute to a year.")
    elif isinstance(schedule, AtSchedule) and not now.timestamp() * 1000 < schedule.at_ms < _LATEST_MS:
        when = "is too far ahead" if schedule.at_ms >= _LATEST_MS else "has passed"
        raise _invalid(f"That time {when}. It is {now.astimezone(zone):%Y-%m-%d %H:%M} in {zone.key}.")
    schedule = schedule.model_copy(update={"tz": zone.key})
    if not Timetable(schedule, now).after(now):
        raise _invalid("That cron expression matches no date.")
    return schedule


def in_words(schedule: Schedule) -> str:
    match schedule:
        case CronSchedule():
            return f"{CronSim(schedule.expr, datetime.now(UTC)).explain()} ({schedule.tz})"
        case EverySchedule():
            left, parts = schedule.every_ms // 1000, list[str]()
            for unit, seconds in _UNITS.items():
                count, left = divmod(left, seconds)
                parts += [f"{count} {unit}{'s' * (count > 1)}"] if count else []
            return f"Every {parts[0].removeprefix('1 ') if len(parts) == 1 else ' '.join(parts)}"
        case AtSchedule():
            moment = datetime.fromtimestamp(schedule.at_ms / 1000, ZoneInfo(schedule.tz or "UTC"))
            return f"Once, at {moment:%Y-%m-%d %H:%M} ({schedule.tz})"


def local_zone(env: Mapping[str, str]) -> str:
    """That of a caller's TZ, else the machine's."""
    with suppress(ValueError, LookupError, OSError):
        return ZoneInfo(env.get("TZ", "").removeprefix(":")).key
    import tzlocal

    with suppress(ValueError, LookupError, OSError):
        tzlocal.reload_localzone()  # A laptop travels, and the daemon outlives the trip.
        if name := tzlocal.get_localzone_name():
            return ZoneInfo(name).key
    if not datetime.now().astimezone().utcoffset():
        return "UTC"
    hint = "An IANA time zone, such as Europe/Berlin."
    raise ForedeckError(
        Code.MISSING_INPUT, f"This machine's time zone has no name, so --tz is needed. {hint}", field="tz", hint=hint
    )


def zone_named(name: str) -> ZoneInfo:
    with suppress(ValueError, LookupError, OSError):
        return ZoneInfo(name)
    if spelt := next((known for known in available_timezones() if known.lower() == name.lower()), None):
        return ZoneInfo(spelt)
    raise ForedeckError(Code.VALIDATION, "There is no such time zone. Name one like Europe/Berlin.", field="tz")


def _parse(text: str, now: datetime) -> Schedule:
    word, _, rest = text.lower().partition(" ")
    if word == "every":
        return EverySchedule(every_ms=_seconds(f"1{rest}" if rest in _UNITS else rest) * 1000)
    if word == "in":
        return AtSchedule(at_ms=int((now.timestamp() + _seconds(rest)) * 1000))
    if word == "at":
        return AtSchedule(at_ms=int(_moment(rest.upper(), now).timestamp() * 1000))
    return CronSchedule.model_construct(expr=text)


def _seconds(text: str) -> int:
    amounts = re.findall(_AMOUNT, text)
    if not re.fullmatch(f"(?:{_AMOUNT})+", text) or any(unit not in _SPELLINGS for _, unit in amounts):
        raise _invalid("Write a length of time like 30m, 2h, 1d or 1h30m. For a time of day, use cron: `0 9 * * *`.")
    return sum(int(count) * _UNITS[_SPELLINGS[unit]] for count, unit in amounts)


def _moment(text: str, now: datetime) -> datetime:
    """A time of day alone is the next such time."""
    text = re.sub(r"(^| )([0-9]:)", r"\g<1>0\2", text)
    try:
        if not re.match("[0-9]{2}:", text):
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
        clock = time.fromisoformat(text)
    except ValueError:
        raise _invalid("Write a time like `at 2027-03-01 09:00` or `at 17:30`.") from None
    here = now.astimezone(clock.tzinfo or now.tzinfo)
    today = datetime.combine(here.date(), clock, here.tzinfo)
    return today if today.timestamp() > now.timestamp() else today + timedelta(days=1)


def _expression(text: str, now: datetime) -> str:
    fields = _NICKNAMES.get(text.strip().lower(), text).split()
    if len(fields) != 5:
        raise _invalid(_FORMS)
    try:
        CronSim(expr := " ".join(fields), now)
    except CronSimError as error:
        raise _invalid(f"{error} in the cron expression. {_FORMS}") from None
    return expr


def _invalid(message: str) -> ForedeckError:
    return ForedeckError(Code.VALIDATION, message, field="schedule")
