"""How much more memory this process may take."""

from collections.abc import Iterator
from pathlib import Path

import psutil


def free_memory() -> int:
    """In bytes: the least that the machine, a container and ``ulimit -v`` leave."""
    rooms = [psutil.virtual_memory().available]
    if psutil.LINUX:
        process = psutil.Process()
        used = process.memory_info()
        rooms += [limit - used.rss for limit in control_group_limits(Path("/"))]
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            rooms.append(address_space - used.vms)
    return min(rooms)


def control_group_limits(root: Path) -> Iterator[int]:
    """The limits that containers and job schedulers set, and that psutil does not read.

    A process is bound by its own control group and by each group above it.
    """
    mount = root / "sys/fs/cgroup"
    for line in _lines(root / "proc/self/cgroup"):
        _, controllers, name = line.split(":", 2)
        if not controllers:  # version 2
            top, file = mount, "memory.max"
        elif controllers == "memory":  # version 1
            top, file = mount / "memory", "memory.limit_in_bytes"
        else:
            continue
        group = Path(name).relative_to("/")
        for folder in group, *group.parents:
            yield from (int(limit) for limit in _lines(top / folder / file) if limit != "max")


def _lines(path: Path) -> list[str]:
    """No lines for a file that is missing or hidden, as a container hides the groups around it."""
    try:
        return path.read_text().splitlines()
    except OSError:
        return []
