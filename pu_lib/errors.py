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
