"""Seeds for tests that use chance: the same at every run, unless SEEDS=FROM-TO chooses others."""

import os


def seeds(count: int) -> range:
    return range(*map(int, os.environ.get("SEEDS", f"0-{count}").split("-")))
