"""Quoting one function of a Python file, with all that a reader needs to follow it."""

import ast


def excerpt(text: str, name: str) -> tuple[str, list[str]]:
    """The source of the function ``name``, and that of each definition that it uses."""
    statements, lines = ast.parse(text).body, text.splitlines()
    function = next(node for node in statements if name in _defined(node))

    def source(node: ast.stmt) -> str:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        return "\n".join(lines[first - 1 : node.end_lineno])

    # A file defines each name before using it, so one pass backwards finds them all.
    needed, helpers = _used(function), list[str]()
    for node in reversed(statements[: statements.index(function)]):
        if _defined(node) & needed:
            needed |= _used(node)
            helpers.insert(0, source(node))
    return source(function), helpers


def _defined(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef):
        return {node.name}
    return _used(node.targets[0]) if isinstance(node, ast.Assign) else set()


def _used(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
