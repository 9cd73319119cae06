"""`pu reproduce`: rerun the experiments of Niu et al."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from pu_lib.errors import InputError

from .console import progress_bar, say


def reproduce(
    figures: Annotated[
        list[str] | None, typer.Argument(help="figure1, figure2 or figure3. By default, all three.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("results"),
    datasets: Annotated[
        str | None, typer.Option(help="Benchmark sets, separated by commas. By default, all nine.")
    ] = None,
    samplings: Annotated[int, typer.Option(min=1, help="Draws at each point.")] = 100,
    jobs: Annotated[int, typer.Option(help="Local processes; -1 uses every core.")] = -1,
    scheduler: Annotated[
        str | None, typer.Option(help="The address of a Dask scheduler to run on instead.")
    ] = None,
) -> None:
    """Rerun the experiments of Niu et al. (2016). A stopped run resumes where it left off."""
    from pu_lib.experiments import runner, store

    plan = _plan(figures, datasets)
    for name in plan:  # refuse before any long work
        store.Store(out, name).check_settings()

    for name, chosen in plan.items():
        if not chosen:
            say(f"{name}: skipped, since it uses none of these data sets")
            continue
        with progress_bar(name) as progress:
            rows = runner.reproduce(
                name,
                out,
                datasets=chosen,
                samplings=samplings,
                jobs=jobs,
                scheduler=scheduler,
                progress=progress,
            )
        say(f"{name}: {len(rows):,} rows in {out / name}.csv")


def _plan(figures: list[str] | None, datasets: str | None) -> dict[str, Sequence[str]]:
    """For each figure to run, the data sets to run it on."""
    from pu_lib.experiments.protocol import FIGURES, figure
    from pu_lib.theory.checks import check_choice

    plan: dict[str, Sequence[str]] = {name: figure(name).datasets for name in figures or FIGURES}
    if datasets is None:
        return plan
    known = dict.fromkeys(dataset for each in FIGURES.values() for dataset in each.datasets)
    wanted = {
        check_choice("Each of --datasets", dataset.strip().lower(), known)
        for dataset in datasets.split(",")
    }
    for name, available in plan.items():
        plan[name] = [dataset for dataset in available if dataset in wanted]
    if not any(plan.values()):
        raise InputError(f"{' and '.join(plan)} does not use --datasets {datasets}.")
    return plan
