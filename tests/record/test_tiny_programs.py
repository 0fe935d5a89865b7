"""Each program under tests/programs behaves as it does alone, and gives the tree that it states."""

import pytest

from support.tiny_check import check_tiny_program
from support.tiny_program import tiny_programs


@pytest.mark.parametrize("program, variant", [
    pytest.param(program, variant, id=f"{program.name}-{variant.name}")
    for program in tiny_programs() for variant in program.variants()])
def test_tiny(weft, program, variant):
    check_tiny_program(weft, program, variant)
