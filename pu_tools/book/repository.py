"""The addresses of a book that is published from a GitHub repository."""

import re
from dataclasses import dataclass

from pu_lib.errors import InputError

NOTEBOOK_BRANCH = "book-notebooks"  # Colab reads from a branch; the Pages workflow pushes this one


@dataclass(frozen=True)
class Repository:
    name: str  # as OWNER/NAME

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w-]+/[\w.-]+", self.name):
            raise InputError(f"The repository must be given as OWNER/NAME, got {self.name!r}.")

    @property
    def url(self) -> str:
        return f"https://github.com/{self.name}"

    @property
    def site(self) -> str:
        """Where GitHub Pages serves the book. It redirects from here to a custom domain."""
        owner, name = self.name.split("/")
        host = f"{owner.lower()}.github.io"
        return f"https://{host}/" if name.lower() == host else f"https://{host}/{name}/"

    def source(self, page: str) -> str:
        return f"{self.url}/blob/HEAD/{page}.md?plain=1"

    def colab(self, chapter: str) -> str:
        notebook = f"{self.name}/blob/{NOTEBOOK_BRANCH}/{chapter}.ipynb"
        return f"https://colab.research.google.com/github/{notebook}"
