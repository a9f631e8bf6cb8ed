"""The fixtures and the isolation that every test gets. pyproject.toml loads this plugin."""

import contextlib
import os
import runpy
import sys
from pathlib import Path

import pytest

from . import CHECKOUT
from .programs import find_chromium
from .servers import Postgres, Redis

GUARD = Path(__file__).parent / "guard"
CHROMIUM_OPTIONS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
    "--disable-quic",
    "--disable-gpu",
]


def pytest_configure():
    # A developer's own settings may name a real store, and a proxy on loopback would lead past the guard.
    for name in list(os.environ):
        if name.upper().startswith(("TAGTIDE_", "CELERY_", "FLOWER_")) or name.upper().endswith("_PROXY"):
            del os.environ[name]
    prepend_to("PYTHONPATH", GUARD)
    prepend_to("PATH", Path(sys.executable).parent)
    runpy.run_path(GUARD / "sitecustomize.py")


def prepend_to(variable, folder):
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


@pytest.fixture(scope="session", autouse=True)
def _away_from_real_data(tmp_path_factory):
    """Out of reach of the checkout's .env file and of the developer's own store."""
    folder = tmp_path_factory.mktemp("outside")
    os.environ["TAGTIDE_HOME"] = str(folder / "home")
    with contextlib.chdir(folder):
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real videos and sample files, which are not ours to distribute."""
    folder = CHECKOUT.parent / "shared"
    if not (folder / "samples").is_dir():
        pytest.skip("The real samples are not in ../shared.")
    return folder


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def redis_server():
    with Redis() as server:
        yield server


@pytest.fixture
def database_url(postgres):
    """An empty Postgres database."""
    postgres.start()  # A fault test that failed may have left it stopped.
    url = postgres.create_database()
    yield url
    postgres.start()
    postgres.drop_database(url)


@pytest.fixture
def broker_url(redis_server):
    """An empty Redis."""
    redis_server.start()
    redis_server.flush()
    return redis_server.url


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if not (chromium := find_chromium(playwright)):
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("Chromium was not found: put it on PATH, or run `playwright install chromium`.")
        with playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS) as running:
            yield running


@pytest.fixture
def page(browser):
    """A Playwright page with no cookies."""
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield context.new_page()
