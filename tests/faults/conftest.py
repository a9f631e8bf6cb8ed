import pytest

from tests.faults.deployment import Deployment
from tests.pipeline.made_up import made_up_videos
from tests.standin import StandIn


@pytest.fixture(scope="module")
def catalogue():
    """Enough for three pages of uploads and two batches of ranking. The last id is in no model's trial."""
    return sorted(made_up_videos(110), key=lambda video: video["id"])


@pytest.fixture(scope="module")
def world(catalogue):
    with StandIn() as standin:
        standin.add_channel("Crumb", catalogue, country="US")
        yield standin


@pytest.fixture
def youtube(world):
    yield world
    world.heal()


@pytest.fixture(scope="module")
def undisturbed(world, tmp_path_factory):
    """The export of a run with no faults, in one process on SQLite."""
    with Deployment(tmp_path_factory.mktemp("undisturbed"), world.env) as calm:
        calm.run("backfill", "@crumb")
        assert calm.status()["done"] == 110
        return calm.export()


@pytest.fixture
def servers(youtube, tmp_path, database_url, broker_url):
    with Deployment(tmp_path, youtube.env, database_url, broker_url) as deployment:
        yield deployment


@pytest.fixture
def embedded(youtube, tmp_path):
    with Deployment(tmp_path, youtube.env) as deployment:
        yield deployment
