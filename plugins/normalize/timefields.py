"""The structured time that both languages give. A field is present only if it was said.

day_offset, week_offset, minute_offset   from now; negative for the past
weekday, month, day                      weekday is "monday" to "sunday", or "weekend"
period                                   dawn, morning, daytime, afternoon, evening or night
hour, minute                             the 24-hour clock if a period was said; else as said
"""

TimeFields = dict[str, int | str]
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# The twelve hours in which a period's clock times fall start here. Tonight's 1 o'clock is hour 25.
FIRST_HOURS = {"dawn": 0, "morning": 0, "daytime": 8, "afternoon": 12, "evening": 13, "night": 17}


def clock_fields(hour: int, minute: int, period: str | None) -> TimeFields | None:
    """None for a time that no clock shows. A negative `minute` counts back from the hour."""
    if hour > 24 or abs(minute) > 59:
        return None
    if period and hour <= 12:
        hour = FIRST_HOURS[period] + (hour - FIRST_HOURS[period]) % 12
    if minute < 0:
        hour_before = {0: 23, 1: 0 if period else 12}.get(hour, hour - 1)
        hour, minute = hour_before, minute + 60
    fields: TimeFields = {"period": period} if period else {}
    return fields | {"hour": hour, "minute": minute}
