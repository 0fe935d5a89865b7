"""The tiny programs that apply to Windows, each built in one way for each processor."""

import pytest

from support.tiny_check import check_tiny_program
from support.tiny_program import tiny_programs
from support.toolchains import WINDOWS_TRIPLES


@pytest.mark.parametrize("program, variant", [
    pytest.param(program, variant, id=f"{program.name}-{target}-{variant.name}")
    for program in tiny_programs() for target in WINDOWS_TRIPLES
    for variant in program.variants(target)])
def test_tiny(weft, program, variant):
    check_tiny_program(weft, program, variant)
