import re
import subprocess

import pytest
from tagtide.web.app import create_app

from ..review.store import filled_home, store  # noqa: F401


@pytest.fixture
def client(store):  # noqa: F811
    return create_app(store.context).test_client()


@pytest.fixture
def post(client):
    """Send a form as the page would, with its token."""
    token = re.search(r'name="csrf_token" value="(.+?)"', client.get("/video?id=bare").text)[1]
    return lambda address, **form: client.post(
        address, data={"csrf_token": token, **form}, follow_redirects=True
    )


@pytest.fixture
def site(store):  # noqa: F811
    """The address of a running `tagtide web`."""
    with subprocess.Popen(["tagtide", "web", "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+(?=/)", process.stdout.readline())[0]
        finally:
            process.terminate()
