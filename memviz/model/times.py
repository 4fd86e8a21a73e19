"""Moments, as they are stored and as they are spoken of."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache

import humanize

from memviz.model.errors import Refusal

_DATE_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)


def now() -> datetime:
    """The present, at the precision that is stored."""
    return datetime.now(UTC).replace(microsecond=0)


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


@lru_cache(maxsize=64)  # An entry and its revisions mostly repeat one time.
def parse_time(text: str) -> datetime:
    """Read an ISO 8601 date or time; one with no zone is in UTC. Raises `ValueError`."""
    moment = datetime.fromisoformat(text.strip())
    moment = moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0)
    if not _EARLIEST <= moment < _LATEST:
        raise ValueError(f"the time {text} is out of range")
    return moment


def read_date(text: str) -> datetime:
    """Refuses a date that could be two, or none."""
    with suppress(ValueError, OverflowError):
        return parse_time(text)
    day = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|[ T]\d\d?:\d\d.*|^[A-Za-z]+, ", "", text)
    day = " ".join(re.split(r"[-/., ]+", day.strip()))
    readings = set()
    for form in _DATE_FORMS:
        with suppress(ValueError):
            if not (form == "%m %d %Y" and "." in text):
                readings.add(parse_time(str(datetime.strptime(day, form).replace(tzinfo=UTC))))
    if len(readings) != 1:
        cause = "could have the day or the month first" if readings else "is not a date"
        raise Refusal(f"“{text}” {cause}. Write it as 2025-03-31.")
    return readings.pop()


def ago(moment: datetime) -> str:
    age = now() - moment
    if timedelta(weeks=2) <= age < timedelta(weeks=9):
        return f"{age.days // 7} weeks ago"
    return "just now" if age < timedelta(minutes=1) else humanize.naturaltime(age)
