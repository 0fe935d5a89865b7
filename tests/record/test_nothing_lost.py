"""Whoever is killed, and whatever the program does to weft's memory, finished snapshots survive.

SEEDS=FROM-TO tries other moments and other damage.
"""

import os
import random
import signal
import time
from pathlib import Path

import pytest

from support.process import descendants, end_process
from support.seeds import seeds
from support.tiny_program import LIBRARIES
from support.toolchains import build

PROGRAMS = Path(__file__).parent / "programs"


def kill_at_random(weft, chance, victims):
    recorder, recording = weft.start(build(PROGRAMS / "restless.c"),
                                     build(LIBRARIES / "library.c", shared=True))
    with recorder:
        assert recorder.read_line() == "ready"
        program = descendants(recorder.pid)[0]
        # A cut waits for the one before it to be written.
        finished = chance.randrange(3)
        for number in range(1, finished + 2):
            assert recorder.read_line() == str(number)
        time.sleep(chance.uniform(0, 0.02))
        for victim in victims:
            end_process(program if victim == "program" else recorder.pid)
        result = recorder.finish()
    assert result.status == 128 + signal.SIGKILL, result
    if "program" not in victims:
        assert result.stdout.endswith("end\n") and not result.stderr, result
    if "recorder" not in victims:
        finished = max([finished + 1, *map(int, result.stdout.split())])
    flat = recording.report("flat", "--snapshot", finished) if finished else recording.report()
    assert not finished or flat.calls("marker") == finished
    assert ("cut short" in " ".join(flat.notes)) == ("recorder" in victims)


@pytest.mark.parametrize("victims", [["program"], ["recorder"], ["recorder", "program"]],
                         ids="+".join)
def test_kills_at_random_moments(weft, victims):
    for seed in seeds(67):
        kill_at_random(weft, random.Random(seed), victims)


@pytest.mark.parametrize("words", [10, 300, 10000])
def test_a_program_that_scribbles_on_the_shared_memory(weft, words):
    """It may crash itself, but not the recorder."""
    notes = ""
    for seed in seeds(6):
        recorder, recording = weft.start(build(PROGRAMS / "scribbler.c"), seed, words)
        with recorder:
            assert recorder.read_line() == "ready"
            recording.ctl("snapshot")
            result = recorder.finish("\n")
        assert result.status in (0, 128 + signal.SIGSEGV) and "wrote" in result.stderr, result
        assert recording.report("flat", "--snapshot", 1).calls("leaf") == 30000
        assert os.path.getsize(recording.path) < 1e6, result
        notes += " ".join(recording.report().notes)
    assert "cut short" not in notes and ("wrote over" in notes or words < 10000)
