"""What the book adds to Sphinx: links to claims, folded solutions, and a repository's buttons."""

import os
from html import escape
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxRole
from sphinx_exercise.nodes import solution_node

from .repository import Repository

_AFTER_THE_THEME = 600  # the theme fills its list of buttons at priority 501


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_role("claim", ClaimRole())
    app.connect("doctree-resolved", _fold_solutions)
    if os.environ.get("PU_PDF"):
        app.tags.add("pdf")  # for the `only` directive
    if os.environ.get("PU_REPOSITORY"):
        app.connect("html-page-context", _add_buttons, priority=_AFTER_THE_THEME)
    return {"parallel_read_safe": True}


class ClaimRole(SphinxRole):
    """``{claim}`key``` links a statement to its verdict and tests on the claims page."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        link = addnodes.pending_xref(
            self.rawtext,
            nodes.inline("", "tested"),
            refdoc=self.env.docname,
            refdomain="std",
            reftype="ref",
            reftarget=f"claim-{self.text}",
            refexplicit=True,
            refwarn=True,
        )
        self.set_source_info(link)
        return [nodes.inline("", "", link, classes=["tested"])], []


def _fold_solutions(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Use the browser's own <details>, which opens from anywhere on its bar, and by keyboard."""
    for solution in list(doctree.findall(solution_node)):
        title, *body = solution.children
        bar = f'<summary class="admonition-title">{escape(title.astext())}</summary>'
        opening = nodes.raw("", f'<details class="solution admonition">{bar}', format="html")
        closing = nodes.raw("", "</details>", format="html")
        solution.parent.replace(solution, [opening, *body, closing])


def _add_buttons(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    if doctree is None:
        return  # the search page and the indices have no source
    repository = Repository(os.environ["PU_REPOSITORY"])
    links = [("Source on GitHub", "fab fa-github", repository.source(page))]
    if context["page_source_suffix"] == ".ipynb":
        chapter = page.rpartition("/")[2]
        links.append(("Run in Colab", "fas fa-rocket", repository.colab(chapter)))
    context["header_buttons"][:0] = [
        {"type": "link", "tooltip": tooltip, "icon": icon, "url": url, "text": ""}
        for tooltip, icon, url in links
    ]
