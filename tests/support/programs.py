"""Finds Postgres, Redis and Chromium. Run as a module, it installs what the tests lack."""

import asyncio
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from . import CHECKOUT

CONDA_PACKAGES = {"postgres": "postgresql>=15,<19", "redis-server": "redis-server>=7"}
CHROMIUM_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def tools_folder():
    # Root runs Postgres as another user, who cannot enter a checkout under root's home.
    if os.geteuid() == 0 and not open_to_all(CHECKOUT):
        return Path("/var/cache/tagtide-tools")
    return CHECKOUT / ".tools"


def open_to_all(folder):
    return all(step.stat().st_mode & stat.S_IXOTH for step in (folder, *folder.parents))


def server_program(name):
    """The path of `postgres` or `redis-server`: the one on PATH, or else conda-forge's."""
    if found := shutil.which(name):
        return Path(found).resolve()
    prefix = tools_folder() / name
    prefix.parent.mkdir(exist_ok=True)
    with FileLock(prefix.with_suffix(".lock")):
        if not (prefix / "installed").exists():
            # In a process of its own, since the installer needs an event loop and Playwright holds this one.
            command = [sys.executable, "-m", __spec__.name, name, prefix]
            subprocess.run(command, cwd=CHECKOUT, check=True)
    return prefix / "bin" / name


async def install_from_conda_forge(name, prefix):
    import rattler

    print(f"{name} is not on PATH, so it is being installed from conda-forge into {prefix}.", file=sys.stderr)
    platform = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], [CONDA_PACKAGES[name]], virtual_packages=platform)
    await rattler.install(packages, target_prefix=prefix, show_progress=False)
    (prefix / "installed").touch()


def find_chromium(playwright):
    """The path of a Chromium or Chrome on this machine, Playwright's own included, or None."""
    return next(filter(None, map(shutil.which, (*CHROMIUM_NAMES, playwright.chromium.executable_path))), None)


def install_missing():
    from playwright.sync_api import sync_playwright
    from tagtide.ranking.text.sentences import sentence_encoder

    sentence_encoder()  # Tests cannot leave loopback, so the model has to be there before they start.
    for name in CONDA_PACKAGES:
        server_program(name)
    with sync_playwright() as playwright:
        chromium = find_chromium(playwright)
    if not chromium:
        # When this fails, the browser tests say so themselves, and the others still run.
        subprocess.run([sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"], check=False)


if __name__ == "__main__":
    if sys.argv[1:]:
        asyncio.run(install_from_conda_forge(sys.argv[1], Path(sys.argv[2])))
    else:
        install_missing()
