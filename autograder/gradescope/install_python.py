"""Install conda-forge's Python into a new folder: `install_python.py FOLDER [VERSION]`.

setup.sh runs this file with the base image's Python, which may be 3.8 and has only py-rattler.
"""

import asyncio
import sys
import tempfile

from rattler import VirtualPackage, install, solve


async def main(folder: str, version: str = "3") -> None:
    wanted = [f"python {version}.*", "libseccomp"]
    found = await solve(["conda-forge"], wanted, virtual_packages=VirtualPackage.detect())
    with tempfile.TemporaryDirectory() as cache:
        await install(found, folder, cache_dir=cache, show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
