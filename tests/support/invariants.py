"""What holds for every recording, whatever the program did."""

from support.weft import Recording, Report


def check_arithmetic(recording: Recording, flat: Report, elapsed_ns: int) -> None:
    threads = recording.report("threads").rows
    for thread in threads:
        assert 0 <= thread["run_ns"] and 0 <= thread["wait_ns"], thread
        assert thread["run_ns"] + thread["wait_ns"] <= elapsed_ns, thread
    whole_ns = sum(thread["run_ns"] + thread["wait_ns"] for thread in threads)
    self_ns = sum(row["self_ns"] for row in flat.rows)
    assert abs(self_ns - whole_ns) <= whole_ns / 1000, "self times must add up to the threads'"
    for row in flat.rows:
        assert 0 <= row["self_wait_ns"] <= row["self_ns"] <= row["total_ns"] <= self_ns, row
        assert row["self_wait_ns"] <= row["total_wait_ns"] <= row["total_ns"], row
