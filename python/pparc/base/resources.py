"""What the machine allows us: threads, memory and a cache folder."""

import contextlib
import functools
import math
import numbers
import os
import sys
from pathlib import Path

from pparc.base.errors import InputError

MAX_THREADS = 256
_CGROUP = Path("/sys/fs/cgroup")


def _cgroup_numbers(*files: str | Path) -> list[int]:
    """The numbers in these control files, or none if there is no such limit."""
    with contextlib.suppress(OSError, ValueError):
        numbers = [int(field) for file in files for field in (_CGROUP / file).read_text().split()]
        if all(number > 0 for number in numbers):
            return numbers
    return []


def thread_count(threads: int | None = None) -> int:
    """`threads`, or by default as many as processor affinity and a container's quota allow."""
    if threads is not None:
        if not (isinstance(threads, numbers.Real) and 1 <= threads <= MAX_THREADS):
            raise InputError(f"cannot use {threads!r:.40} threads", f"give 1 to {MAX_THREADS}")
        return threads
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(count or 1, _processor_quota(_CGROUP), MAX_THREADS)


@functools.cache  # Reading the file each time would slow a call on one sentence by a fifth.
def _processor_quota(folder: Path) -> int:
    quota = _cgroup_numbers(folder / "cpu.max") or _cgroup_numbers(
        folder / "cpu/cpu.cfs_quota_us", folder / "cpu/cpu.cfs_period_us"
    )
    return math.ceil(quota[0] / quota[1]) if quota else MAX_THREADS


def memory_bytes() -> float:
    """The physical memory, or the limit of a container or of `ulimit` if that is lower.

    It is infinite if none of them is known.
    """
    limits = _cgroup_numbers("memory.max") or _cgroup_numbers("memory/memory.limit_in_bytes")
    if sys.platform != "win32":
        import resource

        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
        caps = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
        limits += [cap for cap in caps if cap != resource.RLIM_INFINITY]
    return min(limits, default=math.inf)


def peak_megabytes(process: int | None = None) -> float | None:
    """The peak resident memory of this process or, on Linux only, of another process."""
    if sys.platform == "linux":  # Here `ru_maxrss` starts from the parent process's peak.
        status = Path(f"/proc/{process or 'self'}/status").read_bytes()
        return int(status.partition(b"VmHWM:")[2].split()[0]) * 1024 / 1e6
    if process or sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def cache_folder() -> Path:
    """Where downloads and compiled lexicons are kept: `PPARC_CACHE`, or the user's cache."""
    if folder := os.environ.get("PPARC_CACHE"):
        return Path(folder)
    import pooch

    return Path(pooch.os_cache("pparc"))
