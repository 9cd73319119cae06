"""The chapters as notebooks that stand alone, with and without the solutions.

The text comes from the rendered page, so it has the book's numbers and none of its markup. What a
chapter cites from other pages is copied to the notebook's end.
"""

import copy
from typing import Any

import nbformat
from bs4 import Tag
from markdownify import MarkdownConverter
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from .chapter import code_cells
from .repository import Repository
from .site import Site, by_anchor, inner_links, resolve

_BREAK = "\0"  # on both sides of a code cell's index, while the text is one string
_ANSWER = -1  # the index of the empty cell that stands for a solution
_QUOTABLE = "div.math, div.proof, div.citation, dl.glossary > dt"
_ABOUT = """\
*This notebook is part of the book {book}.* It needs Python 3.11 or later, and the book's library,
`pu_lib`. {install}

Run all the cells to see the figures and tables. The numbers in the text are from the book's own
run. If you change a parameter, the collapsed cells print the new numbers, and name any sentence
that your run contradicts."""
_INSTALL_FROM_FOLDER = """\
To install it, run `pip install . jupyterlab` in the folder of the book's source, and then start
`jupyter lab`."""
_INSTALL_HERE = "The next cell installs it if it is missing; restart the kernel afterwards."
_INSTALL_CELL = """\
from importlib.util import find_spec

if not find_spec("pu_lib"):
    %pip install --quiet git+{url}"""


def write_all(chapters: dict[str, NotebookNode], site: Site, repository: Repository | None) -> None:
    """Replace the theme's downloads, and write the students' copies to the folder notebooks."""
    (site.folder / "notebooks").mkdir()
    for name, chapter in chapters.items():
        page = f"chapters/{name}.html"
        notebook = _notebook(page, chapter, site, repository, solutions=True)
        nbformat.write(notebook, site.folder / "_sources/chapters" / f"{name}.ipynb")
        if site.document(page).find("details", class_="solution"):
            notebook = _notebook(page, chapter, site, repository, solutions=False)
        nbformat.write(notebook, site.folder / "notebooks" / f"{name}.ipynb")


def _notebook(
    page: str, chapter: NotebookNode, site: Site, repository: Repository | None, solutions: bool
) -> NotebookNode:
    article = site.article(page)
    title = article.select("h1")[0].extract()
    for index, cell in enumerate(article.select("div.cell")):
        if "tag_remove-input" not in cell["class"]:  # otherwise its output is the page's text
            _leave_place_for(index, cell)
    if not solutions:
        for solution in article.select("details.solution"):
            solution.replace_with(f"{_BREAK}{_ANSWER}{_BREAK}")
    excerpts = _relink(article, page, site, repository)

    cells = [new_markdown_cell(_markdown(title)), *_introduction(site, repository)]
    code = [*map(_without_output, code_cells(chapter)), new_code_cell("# Your answer")]
    for i, piece in enumerate(_markdown(article).split(_BREAK)):
        if i % 2:
            cells.append(copy.deepcopy(code[int(piece)]))
        elif piece.strip():
            cells.append(new_markdown_cell(piece.strip()))
    if excerpts:
        cells.append(new_markdown_cell("\n\n".join(["## From the rest of the book", *excerpts])))
    for number, finished in enumerate(cells):
        finished.id = f"cell-{number}"  # the same in every build
    return new_notebook(cells=cells, metadata=chapter.metadata)


def _introduction(site: Site, repository: Repository | None) -> list[NotebookNode]:
    book = f"“{site.title(site.front_page)}”"
    if repository is None:
        return [new_markdown_cell(_ABOUT.format(book=book, install=_INSTALL_FROM_FOLDER))]
    about = _ABOUT.format(book=f"[{book}]({repository.site})", install=_INSTALL_HERE)
    return [new_markdown_cell(about), new_code_cell(_INSTALL_CELL.format(url=repository.url))]


def _leave_place_for(index: int, cell: Tag) -> None:
    """Empty a cell of the page, but for its figure's number and caption."""
    captions = [
        (figure, figure.select("figcaption")[-1])
        for figure in cell.select("figure[id]:has(> figcaption)")
    ]
    cell.clear()
    cell.append(f"{_BREAK}{index}{_BREAK}")
    for figure, caption in captions:
        caption["id"] = figure["id"]
        cell.append(caption)


def _without_output(cell: NotebookNode) -> NotebookNode:
    tags, plain = cell.metadata.get("tags", ()), new_code_cell(cell.source)
    if "parameters" in tags:
        plain.metadata.tags = ["parameters"]
    if "backstage" in tags:
        plain.metadata.jupyter = {"source_hidden": True}
    return plain


def _relink(article: Tag, page: str, site: Site, repository: Repository | None) -> list[str]:
    """Make each link work without the book, and return the excerpts that they now point to."""
    excerpts, own = {}, by_anchor(article)
    for link in inner_links(article):
        target, anchor = resolve(page, link)
        cited = site.element(target, anchor) if anchor else None
        if target == page and (here := own.get(anchor)):
            link["href"] = f"#{anchor}"
            here["data-cited"] = ""
        elif cited and cited.css.match(_QUOTABLE):
            link["href"] = f"#cited-{anchor}"
            excerpts[anchor] = f'<a id="cited-{anchor}"></a>\n\n{_excerpt(cited)}'
        elif repository:
            link["href"] = f"{repository.site}{target}" + (f"#{anchor}" if anchor else "")
        elif pill := link.find_parent(class_="tested"):
            pill.decompose()
        else:
            if not anchor and target.endswith(".html"):
                _name_the_page(link, site.title(target))
            link.unwrap()
    return list(excerpts.values())


def _name_the_page(link: Tag, title: str) -> None:
    """Without its link, "the next chapter" needs to say which."""
    if link.get_text().casefold() not in title.casefold():
        link.append(f" (“{title}”)")


def _excerpt(cited: Tag) -> str:
    """An equation, a theorem, a reference, or a term with its definition."""
    if cited.name == "dt":
        meaning = cited.find_next_siblings("dd", limit=1)[0]
        return f"**{cited.get_text()}**: {_excerpt(meaning.select('p')[0])}"
    cited = copy.copy(cited)
    for extra in cited.select(".tested, .citation > .label"):
        extra.decompose()
    for link in inner_links(cited):
        link.unwrap()
    return _markdown(cited)


def _markdown(text: Tag) -> str:
    return _JupyterMarkdown(heading_style="atx", bullets="-").convert(str(text)).strip()


class _JupyterMarkdown(MarkdownConverter):
    def process_tag(self, node: Any, parent_tags: Any = None) -> str:
        classes = node.get("class", ())
        if "math" in classes:
            text = _math(node)
        elif {"admonition-title", "caption-number", "sd-summary-title"} & set(classes):
            text = self._bold(node, parent_tags)
        else:
            text = super().process_tag(node, parent_tags)  # type: ignore[misc]
        if node.get("id") == "proof":
            text += "∎\n\n"
        if node.has_attr("data-cited"):
            text = f'\n\n<a id="{node["id"]}"></a>\n\n{text.lstrip()}'
        return text

    def _bold(self, node: Any, parent_tags: Any) -> str:
        words = super().process_tag(node, parent_tags).replace("**", "")  # type: ignore[misc]
        bold = f"**{' '.join(words.split())}**"
        return f"{bold} " if node.name == "span" else f"\n\n{bold}\n\n"


def _math(node: Tag) -> str:
    tex = "".join(node.find_all(string=True, recursive=False)).strip()[2:-2].strip()
    if node.name == "span":
        bars = tex.replace(r"\|", r"\Vert ").replace("|", r"\vert ")  # a bar would end a table cell
        return f"${' '.join((bars if node.find_parent('td') else tex).split())}$"
    # Sphinx wraps an equation of several lines in `split`, which can take no tag.
    tex = tex.removeprefix(r"\begin{split}").removesuffix(r"\end{split}").strip()
    tags = "".join(rf" \tag{{{number.get_text().strip('()')}}}" for number in node.select(".eqno"))
    return f"\n\n$$\n{tex}{tags}\n$$\n\n"
