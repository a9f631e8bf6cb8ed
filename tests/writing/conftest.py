import pytest

from tests.standin import StandIn

from .studio import Studio


@pytest.fixture
def studio(tmp_path, monkeypatch):
    with StandIn() as google:
        settings = {"HOME": tmp_path / "home", "CAPTIONS": "off", "TRENDS": "off", "RETRY_SECONDS": 0.01}
        for name, value in (
            google.env | {f"TAGTIDE_{name}": value for name, value in settings.items()}
        ).items():
            monkeypatch.setenv(name, str(value))
        yield Studio(google)


@pytest.fixture
def google(studio):
    return studio.google


@pytest.fixture
def crumb(studio):
    return studio.add_channel()
