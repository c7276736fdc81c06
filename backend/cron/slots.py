"""When a job is due. Nothing here reads a clock or a file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from cronsim import CronSim

from ..model.cron import AtSchedule, CronSchedule, EverySchedule, Schedule

MOST_COUNTED = 1000
_MOST_SPANS = 20
_INSTANT = timedelta(microseconds=1)

Span = tuple[datetime, datetime]
"""The first and the last of some slots in a row."""


@dataclass(frozen=True)
class Due:
    slot: datetime | None
    """The one to run now."""
    missed: int
    """How many before it will not run. The count stops at MOST_COUNTED."""


@dataclass(frozen=True)
class Timetable:
    """Every moment is in UTC: in a zone, two that are an hour apart can compare as equal."""

    schedule: Schedule
    anchor: datetime
    """Where an interval is counted from."""
    taken: tuple[Span, ...] = ()
    """The slots that have had their run. A single mark for the latest would also keep a clock that is set back from
    repeating one, but a clock that had been a year ahead would then silence the job for a year."""

    def after(self, moment: datetime) -> datetime | None:
        """The first slot that is later, and not taken."""
        slot = self._following(moment)
        for first, last in self.taken:
            if slot and first <= slot <= last:
                slot = self._following(last)
        return slot

    def starting(self, slot: datetime | None) -> Iterator[datetime]:
        while slot:
            yield slot
            slot = self.after(slot)

    def coming(self, slot: datetime | None, count: int) -> list[datetime]:
        """For people, so in the schedule's own zone."""
        return [moment.astimezone(self._zone) for moment in islice(self.starting(slot), count)]

    def due(self, awaited: datetime, now: datetime, grace: timedelta) -> Due:
        """Of the slots from the `awaited` one up to now, only the latest runs, and only if it is not too late."""
        recent = self.starting(self.after(max(awaited, now - grace) - _INSTANT))
        slot = max(takewhile(lambda moment: moment <= now, recent), default=None)
        earlier = takewhile(lambda moment: moment <= now and moment != slot, self.starting(awaited))
        return Due(slot, sum(1 for _ in islice(earlier, MOST_COUNTED)))

    def taking(self, slot: datetime) -> "Timetable":
        spans = sorted([*self.taken, (slot, slot)])
        place = spans.index((slot, slot))
        if place and self._following(spans[place - 1][1]) == slot:
            spans[place - 1 : place + 1] = [(spans[place - 1][0], slot)]
        if len(spans) > _MOST_SPANS:
            spans[:2] = [(spans[0][0], spans[1][1])]
        return replace(self, taken=tuple(spans))

    @property
    def _zone(self) -> ZoneInfo:
        return ZoneInfo(self.schedule.tz or "UTC")

    def _following(self, moment: datetime) -> datetime | None:
        match self.schedule:
            case CronSchedule(expr=expr):
                # In the hour that autumn repeats, cronsim can answer with a time in that hour's first pass.
                slots = (slot.astimezone(UTC) for slot in CronSim(expr, moment.astimezone(self._zone)))
                return next((slot for slot in slots if slot > moment), None)
            case EverySchedule(every_ms=every_ms):
                step = timedelta(milliseconds=every_ms)
                return self.anchor + step * ((moment - self.anchor) // step + 1 or 1)  # The anchor itself is no slot.
            case AtSchedule(at_ms=at_ms):
                slot = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=at_ms)
                return slot if slot > moment else None
