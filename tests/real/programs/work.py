"""A mix of what Python programs do. Usage: work.py SCALE"""

import ast
import collections
import difflib
import json
import re
import sys
import textwrap
import zlib
from fractions import Fraction
from pathlib import Path


def one_round(source):
    tree = ast.parse(source)
    kinds = collections.Counter(type(node).__name__ for node in ast.walk(tree))
    lines = ast.unparse(tree).splitlines()
    changes = list(difflib.unified_diff(source.splitlines(), lines))
    words = sorted(set(re.findall(r"[a-z]\w+", source)), key=str.swapcase)
    harmonic = sum(Fraction(1, n) for n in range(1, 300))
    code = compile(tree, "source", "exec")
    summary = [kinds, changes, textwrap.wrap(" ".join(words)), str(harmonic), code.co_names]
    return repr(json.loads(json.dumps(summary, indent=1)))


checksum = 0
for _ in range(int(sys.argv[1])):
    checksum = zlib.crc32(one_round(Path(textwrap.__file__).read_text()).encode(), checksum)
print(checksum)
