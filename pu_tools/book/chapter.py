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

from pu_lib.book import CONFIRMATIONS, QUOTES

_PLACEHOLDER = re.compile(r"\{\{([a-z][a-z0-9_]*\??)\}\}")
_CONTRADICTED = " {bdg-warning}`not so with these parameters`"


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
        for cell, done in zip(code_cells(page), ran, strict=True):
            cell.execution_count = done.execution_count
            cell.outputs = [
                output
                for output in done.outputs
                if {QUOTES, CONFIRMATIONS}.isdisjoint(output.get("data", ()))
            ]
        fillings = _handed_over(executed, QUOTES) | self._marks(executed, values)
        for cell in page.cells:
            if cell.cell_type == "markdown":
                cell.source = self._fill(cell.source, fillings)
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

    def _marks(self, executed: NotebookNode, values: dict[str, Any]) -> dict[str, str]:
        """What follows each checked sentence: nothing, unless the reader's run contradicts it."""
        prose = "".join(c.source for c in self.notebook.cells if c.cell_type == "markdown")
        placeholders = set(_PLACEHOLDER.findall(prose))
        checks = _handed_over(executed, CONFIRMATIONS)
        if unused := [name for name in checks if f"{name}?" not in placeholders]:
            raise BuildError(f"{self.path.name} confirms {unused}, which no sentence uses.")
        if (failed := contradicted(executed)) and not self.own(values):
            raise BuildError(
                f"{self.path.name} has sentences that its output contradicts: {failed}."
            )
        return {f"{name}?": "" if holds else _CONTRADICTED for name, holds in checks.items()}

    def _fill(self, text: str, fillings: dict[str, str]) -> str:
        try:
            return _PLACEHOLDER.sub(lambda match: fillings[match[1]], text)
        except KeyError as error:
            raise BuildError(f"{self.path.name} uses {error}, which no cell supplies.") from None


def contradicted(executed: NotebookNode) -> list[str]:
    """The names of the checked sentences that this run's output does not bear out."""
    return [name for name, holds in _handed_over(executed, CONFIRMATIONS).items() if not holds]


def _handed_over(executed: NotebookNode, kind: str) -> dict[str, Any]:
    """Everything that a chapter passed to `quote`, or to `confirm`."""
    values: dict[str, Any] = {}
    for output in (output for cell in code_cells(executed) for output in cell.outputs):
        for name, value in output.get("data", {}).get(kind, {}).items():
            if name in values:
                raise BuildError(f"A chapter supplies {name!r} to its prose twice.")
            values[name] = value
    return values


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
