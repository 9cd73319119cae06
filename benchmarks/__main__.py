"""``python -m benchmarks [SECTION]...`` rewrites those sections of docs/benchmarks.md."""

import importlib
import re
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"

sections = re.findall(r"<!-- (\w+\.\w+) -->", PAGE.read_text("utf-8"))
for name in sections:
    if sys.argv[1:] and not name.startswith(tuple(sys.argv[1:])):
        continue
    module, function = name.split(".")
    text = getattr(importlib.import_module(f"benchmarks.{module}"), function)()
    print(f"{name}\n{text}\n", flush=True)
    before, rest = PAGE.read_text("utf-8").split(f"<!-- {name} -->")
    after = rest[rest.index("<!-- end -->") :]
    PAGE.write_text(f"{before}<!-- {name} -->\n{text}\n\n{after}", "utf-8")
