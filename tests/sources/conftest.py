import pytest

from tests.standin import StandIn


@pytest.fixture
def google():
    with StandIn() as standin:
        yield standin
