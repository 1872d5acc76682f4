"""Installs one conda package: conda.py CHANNEL WORK PREFIX SPEC...

The first SPEC that can be met goes into WORK/prefix, made to run once it is moved to PREFIX.
WORK/done marks success. This is a process of its own, so that rattler's threads and event loop
stay out of the crawler. It imports nothing from focuscrawl.
"""

import asyncio
import sys
from pathlib import Path

import rattler
from rattler.exceptions import SolverError


async def install(channel: str, work: Path, prefix: str, specs: list[str]) -> None:
    gateway = rattler.Gateway(cache_dir=work / "index")
    machine = rattler.VirtualPackage.detect()
    for spec in specs:
        try:
            records = await rattler.solve(
                [channel], [spec], gateway=gateway, virtual_packages=machine
            )
            break
        except SolverError:
            if spec == specs[-1]:
                raise
    await rattler.install(
        records,
        work / "prefix",
        cache_dir=work / "packages",
        alternative_target_prefix=prefix,
        show_progress=False,
    )
    (work / "done").touch()


if __name__ == "__main__":
    try:
        asyncio.run(install(sys.argv[1], Path(sys.argv[2]), sys.argv[3], sys.argv[4:]))
    except Exception as error:
        sys.exit(" ".join(str(error).split()))
