"""When a task's runs start."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import Field, field_validator, model_validator

from focuscrawl.model.base import Section
from focuscrawl.model.problems import nearest

_SHORT = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


class Schedule(Section):
    """When runs start. As text it is the cron expression, in UTC."""

    cron: str = Field(description="Minute, hour, day, month, weekday. With six, seconds go first.")
    timezone: str = Field(default="UTC", description="An IANA name, such as Asia/Shanghai.")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"cron": value} if isinstance(value, str) else value

    @field_validator("cron")
    @classmethod
    def _is_cron(cls, cron: str) -> str:
        cron = " ".join(_SHORT.get(cron.strip(), cron).split())
        try:
            next(CronSim(cron, datetime(2000, 1, 1, tzinfo=UTC)))
        except CronSimError as error:
            raise ValueError(f'{str(error).lower()}; "0 6 * * *" is every day at 06:00') from None
        except StopIteration:
            raise ValueError("this time never comes") from None
        return cron

    @field_validator("timezone")
    @classmethod
    def _is_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            zones = sorted(available_timezones())
            cities = {zone.rpartition("/")[2]: zone for zone in zones}
            cities["Beijing"] = "Asia/Shanghai"
            city = None if set(name) & set("+0123456789") else nearest(name.split("/")[-1], cities)
            hint = f"did you mean {cities[city]!r}?" if city else "write it like Asia/Shanghai"
            raise ValueError(f"unknown time zone; {hint}") from None
        return name

    def next_after(self, moment: datetime) -> datetime:
        """The first start later than the moment, in UTC.

        When the clocks change, a fixed time of day still comes once: a skipped one right after
        the change, a repeated one the first time.
        """
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        return next(start for start in self._starts(moment) if start > moment)

    def _starts(self, moment: datetime) -> Iterator[datetime]:
        # cronsim minds clock changes only in five fields, so the seconds are added here.
        seconds = sorted(CronSim(self.cron, moment).seconds)
        before = (moment - timedelta(minutes=1)).astimezone(ZoneInfo(self.timezone))
        for minute in CronSim(" ".join(self.cron.split()[-5:]), before):
            for second in seconds:
                yield minute.astimezone(UTC) + timedelta(seconds=second)
