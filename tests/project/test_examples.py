"""Each example, built and recorded by the commands at its top, shows what it says."""

import os
import re
import shutil

import pytest

from support import ROOT
from support.process import run
from support.weft import WEFT, Recording, plain_name

# What it prints, the calls of some of its functions, and a pattern for its report.
EXAMPLES = {
    "c/primes.c": ("2 3 5 ... 14871 twins", {"is_prime": 2000002, "next_prime": 148934},
                   r"generate_primes"),
    "c/contended_lock.c": ("balance 4000", {"deposit": 800, "audit": 20},
                           r"(?s)ledger_lock.*deposit.*audit"),
    "c/fiber_server.c": ("2000 served", {"connection": 50, "handle": 2000}, r"search"),
    "cpp/orders.cpp": ("450000 widgets", {"shop::parse_quantity": 100000, "main": 0},
                       r"__cxa_throw"),
    "rust/collatz.rs": ("230631 takes 443", {"collatz::chain_length": 400000,
                                             "collatz::announce": 0}, r"collatz::chain_length"),
    "d/permutations.d": ("14833 derangements", {"permutations.isDerangement": 40320,
                                                "permutations.exchange": 0},
                         r"permutations\.permute"),
    "pascal/queens.pas": ("724 solutions", {"queens.tboard.solutions": 35539},
                          r"(?i)tboard\.issafe"),
}


@pytest.mark.parametrize("name", sorted(f"{file.parent.name}/{file.name}"
                                        for file in (ROOT / "examples").glob("*/*.*")))
def test_example(tmp_path, name):
    output, calls, pattern = EXAMPLES[name]
    for folder in ("examples", "include"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    source = tmp_path / "examples" / name
    commands = re.findall(r"^//   (.*)", source.read_text(), re.MULTILINE)
    result = run(["sh", "-c", " && ".join(commands)], cwd=source.parent,
                 env={"PATH": f"{WEFT.parent}:{os.environ['PATH']}"})
    assert output in result.stdout and re.search(pattern, result.stdout), result

    [file] = source.parent.glob("*.weft")
    rows = Recording(file).report().rows
    assert calls == {name: sum(row["calls"] for row in rows
                               if plain_name(row["name"]).lower() == name.lower())
                     for name in calls}
