"""`pu reproduce`: rerun the experiments of Niu et al."""

from pathlib import Path
from typing import Annotated

import typer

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
    from ..experiments import protocol, runner, store
    from ..theory.checks import check_choice

    plan = {name: protocol.figure(name).datasets for name in figures or protocol.FIGURES}
    if datasets is not None:
        known = [name for figure in protocol.FIGURES.values() for name in figure.datasets]
        names = [name.strip().lower() for name in datasets.split(",")]
        for name in names:
            check_choice("Each of --datasets", name, dict.fromkeys(known))
        plan = {k: tuple(name for name in v if name in names) for k, v in plan.items()}
        if not any(plan.values()):
            raise ValueError(f"{' and '.join(plan)} does not use --datasets {datasets}.")
    if jobs == 0:
        raise ValueError("--jobs must be a number of processes, or -1 for every core.")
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
