"""Compares weft's times with those that a program measured for itself."""

MS = 1_000_000


def assert_between(found_ns: float, least_ns: float, most_ns: float) -> None:
    """Within 2% or 1 ms of the range. A loaded machine widens the range, not the error."""
    low, high = least_ns - max(MS, least_ns / 50), most_ns + max(MS, most_ns / 50)
    assert low <= found_ns <= high, (
        f"{found_ns / MS:.2f} ms is not between {least_ns / MS:.2f} and {most_ns / MS:.2f} ms")
