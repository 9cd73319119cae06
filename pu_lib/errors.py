"""The error for input that cannot be used."""


class InputError(ValueError):
    """An argument, a table or a file that cannot be used. The message names the cause.

    The `pu` command reports this as bad input, and any other ``ValueError`` as a bug.

    Examples
    --------
    >>> from pu_lib import InputError, compare_bounds
    >>> try:
    ...     compare_bounds(prior=30, n_p=45, n_n=5, n_u=100)
    ... except InputError as error:
    ...     print(error)
    prior must lie strictly between 0 and 1, got 30.
    """


class RowError(InputError):
    """A fault in one row of one argument, in parts, for a caller that names rows its own way."""

    def __init__(self, column: str, row: int, problem: str) -> None:
        super().__init__(column, row, problem)
        self.column, self.row, self.problem = column, row, problem

    def __str__(self) -> str:
        return f"Row {self.row} of {self.column} (counting from 0) {self.problem}"
