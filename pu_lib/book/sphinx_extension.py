"""Lets Sphinx's single-page builder, which the PDF uses, draw theorems and notebook cells."""

from typing import Any


def setup(app: Any) -> dict[str, bool]:
    app.connect("builder-inited", _inherit_html_visitors)
    return {"parallel_read_safe": True}


def _inherit_html_visitors(app: Any) -> None:
    """Once one extension registers a visitor for "singlehtml", Sphinx ignores those for "html"."""
    visitors = app.registry.translation_handlers
    visitors["singlehtml"] = visitors["html"] | visitors.get("singlehtml", {})
