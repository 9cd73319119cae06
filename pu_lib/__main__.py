"""``python -m pu_lib`` is the `pu` command."""

from pu_tools.cli.app import app

if __name__ == "__main__":
    app(prog_name="pu")
