"""Dates as each language writes them."""

from datetime import datetime


def in_words(moment: datetime, language: str) -> str:
    """In the moment's own time zone, which is named if it has one."""
    from babel.dates import format_datetime

    pattern = "EEEE d MMMM y 'à' H'\u00a0h\u00a0'mm" if language == "fr" else "EEEE d MMMM y 'at' HH:mm"
    words = format_datetime(moment, pattern, tzinfo=moment.tzinfo, locale=language)
    return f"{words} ({moment.tzinfo})" if moment.tzinfo else words
