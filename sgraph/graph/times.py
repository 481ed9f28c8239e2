"""Times as a video player shows them."""


def clock_time(time_s: float) -> str:
    """0:04.5, or 1:02:03.0 from an hour on."""
    minutes, tenths = divmod(round(time_s * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else f"{minutes}") + f":{tenths / 10:04.1f}"
