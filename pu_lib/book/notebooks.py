"""The chapters as notebooks to download: plain Markdown, with and without the solutions."""

import copy
import html
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from pybtex.database import parse_file

_SOLUTION_START, _SOLUTION_END = r":::\{solution-start\}.*?\n:::", r":::\{solution-end\}\s*:::"


def write_all(pages: dict[str, NotebookNode], book: Path, source: Path) -> None:
    """Replace the theme's downloads, and write the students' copies to ``book``/notebooks."""
    names = _numbered_names(book) | _citations(source)
    (book / "notebooks").mkdir()
    for name, page in pages.items():
        nbformat.write(plain(page, names), book / "_sources" / "chapters" / f"{name}.ipynb")
        nbformat.write(plain(without_solutions(page), names), book / "notebooks" / f"{name}.ipynb")


def without_solutions(page: NotebookNode) -> NotebookNode:
    """Put an empty code cell in the place of each solution."""
    cells, inside = [], False
    for cell in page.cells:
        if cell.cell_type == "code":
            cells += [] if inside else [cell]
            continue
        for i, part in enumerate(re.split(f"(?s){_SOLUTION_START}|{_SOLUTION_END}", cell.source)):
            inside ^= i > 0  # each marker opens or closes a solution
            if inside and i:
                cells.append(nbformat.v4.new_code_cell("# Your answer"))
            elif not inside and part.strip():
                cells.append(nbformat.v4.new_markdown_cell(part.strip()))
    return nbformat.v4.new_notebook(cells=cells, metadata=page.metadata)


def plain(page: NotebookNode, names: dict[str, str]) -> NotebookNode:
    """Without outputs, and with the book's markup turned into Markdown that Jupyter shows."""
    notebook = nbformat.from_dict(copy.deepcopy(page))
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
            cell.metadata = {
                "tags": [t for t in cell.metadata.get("tags", ()) if t == "parameters"]
            }
        else:
            cell.source = _plain_text(cell.source, names)
    return notebook


def _plain_text(text: str, names: dict[str, str]) -> str:
    def heading(match: re.Match[str]) -> str:
        kind, title, label = match[1], match[2], re.search(r":label: (\S+)", match[3])
        if kind == "admonition":
            return f"**{title}.**\n\n"
        name = names.get(label[1] if label else "", kind.capitalize())
        return f"**{name}{f' ({title})' if title else ''}.**\n\n"

    def citations(match: re.Match[str]) -> str:
        return f"[{'; '.join(names[key] for key in match[1].split(','))}]"

    def tag(match: re.Match[str]) -> str:
        return rf"\tag{{{names.get(match[1], '(')[1:-1]}}}$$" if match[1] in names else "$$"

    text = re.sub(f"(?s){_SOLUTION_START}", "**Solution.**", re.sub(_SOLUTION_END, "", text))
    text = re.sub(r":::\{(?:prf:)?([\w-]+)\} *(.*)\n((?::\w+:.*\n)*)", heading, text)
    text = re.sub(r"(?m)^:::$|^\([\w-]+\)=$", "", text)
    text = re.sub(r"\$\$ \(([\w-]+)\)", tag, text)
    text = re.sub(r"\{[\w:]+\}`([^`]*?)\s*<[^`]*>`", r"\1", text)
    text = re.sub(r"\{cite:p\}`([^`]*)`", citations, text)
    return re.sub(r"\{[\w:]+\}`([^`]*)`", lambda m: names.get(m[1], m[1]), text).strip()


def _numbered_names(book: Path) -> dict[str, str]:
    """The number that Sphinx gave to each chapter, equation, figure, theorem and exercise."""
    pages = "".join(page.read_text("utf-8") for page in (book / "chapters").glob("*.html"))
    numbered = r'id="(?:equation-)?([\w-]+)"(?:(?! id=").)*?class="(?:caption-number|eqno)">([^<]*)'
    chapters = re.findall(r'id="([\w-]+)"></span><h1><span class="section-number">(\d+)', pages)
    names = {k: html.unescape(v).strip() for k, v in re.findall(numbered, pages, re.DOTALL)}
    return names | {label: f"Chapter {number}" for label, number in chapters}


def _citations(source: Path) -> dict[str, str]:
    names = {}
    for file in source.rglob("*.bib"):
        for key, entry in parse_file(file).entries.items():
            people = entry.persons.get("author") or entry.persons["editor"]
            last = [" ".join(person.prelast_names + person.last_names) for person in people]
            authors = " and ".join(last) if len(last) < 3 else f"{last[0]} et al."
            names[key] = f"{authors} ({entry.fields['year']})"
    return names
