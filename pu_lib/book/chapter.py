"""A chapter: MyST text with code cells, and what its execution depends on."""

import ast
import copy
import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import jupytext
from nbformat import NotebookNode

QUOTES = "application/x-pu-quotes+json"  # the output type of pu_lib.book.style.quote


class BuildError(Exception):
    """A chapter failed, or the book did not render cleanly."""


@dataclass(frozen=True)
class Chapter:
    path: Path
    notebook: NotebookNode

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls(path, jupytext.read(path, fmt="md:myst"))
        except Exception as error:
            raise BuildError(f"{path.name} cannot be read: {error}") from None

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def code(self) -> list[NotebookNode]:
        return code_cells(self.notebook)

    def parameters(self) -> dict[str, ast.expr]:
        """Each name assigned in the cell tagged ``parameters``, with its default."""
        cells = [cell for cell in self.code if "parameters" in cell.metadata.get("tags", ())]
        try:
            statements = ast.parse("\n".join(cell.source for cell in cells)).body
        except SyntaxError as error:
            raise BuildError(f"{self.path.name} has a bad parameters cell: {error}") from None
        return {ast.unparse(s.targets[0]): s.value for s in statements if isinstance(s, ast.Assign)}

    def own(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: values[name] for name in self.parameters() if name in values}

    def fingerprint(self, values: dict[str, Any], library: str) -> str:
        """Changes with the code, its parameters, the library and the listed inputs; not prose."""
        root = self.path.parents[1]
        inputs = [digest(root / folder) for folder in self.notebook.metadata.get("inputs", ())]
        code = [(cell.source, cell.metadata.get("tags")) for cell in self.code]
        identity = repr((code, self.own(values), library, inputs))
        return hashlib.sha256(identity.encode()).hexdigest()[:16]

    def page(self, executed: NotebookNode, values: dict[str, Any]) -> NotebookNode:
        """Today's prose around the executed outputs, with the parameters and numbers filled in."""
        page = self.with_values(values)
        ran = [c for c in code_cells(executed) if "injected-parameters" not in c.metadata.tags]
        quotes: dict[str, str] = {}
        for cell, done in zip(code_cells(page), ran, strict=True):
            cell.execution_count = done.execution_count
            cell.outputs = [out for out in done.outputs if QUOTES not in out.get("data", ())]
            for output in done.outputs:
                quotes |= output.get("data", {}).get(QUOTES, {})
        for cell in page.cells:
            if cell.cell_type == "markdown":
                cell.source = self._fill(cell.source, quotes)
        page.metadata = {key: executed.metadata[key] for key in ("kernelspec", "language_info")}
        return page

    def with_values(self, values: dict[str, Any]) -> NotebookNode:
        """A copy whose parameters cell shows the values that were used."""
        notebook = copy.deepcopy(self.notebook)
        for cell in code_cells(notebook):
            if "parameters" in cell.metadata.get("tags", ()):
                for name, value in self.own(values).items():
                    line = f"{name} = {value!r}  # set for this build".replace("\\", r"\\")
                    cell.source = re.sub(rf"(?m)^{name} *=.*$", line, cell.source)
        return notebook

    def _fill(self, text: str, quotes: dict[str, str]) -> str:
        try:
            return re.sub(r"\{\{([a-z][a-z0-9_]*)\}\}", lambda match: quotes[match[1]], text)
        except KeyError as error:
            raise BuildError(f"{self.path.name} uses {error}, which no cell quotes.") from None


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def digest(*places: Path) -> str:
    """A hash of the names and contents of these files, and of the files in these folders."""
    total = hashlib.sha256()
    for place in places:
        files: Iterable[Path] = sorted(place.rglob("*")) if place.is_dir() else [place]
        for file in files:
            if file.is_file() and "__pycache__" not in file.parts and file.name[0] != ".":
                total.update(str(file.relative_to(place.parent)).encode() + file.read_bytes())
    return total.hexdigest()
