import pytest
import requests

from tests.support.waiting import free_port, is_listening, wait_for


@pytest.fixture
def start_flower(tagtide, database_url, broker_url):
    def start():
        port = free_port()
        tagtide.set(database_url=database_url, broker_url=broker_url)
        tagtide.start("flower", "--port", port)
        wait_for(lambda: is_listening(port))
        return lambda **options: (
            requests.get(f"http://127.0.0.1:{port}/tasks", timeout=60, **options).status_code
        )

    return start


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_refuses_other_addresses_without_a_login(tagtide, host):
    assert "TAGTIDE_FLOWER_LOGIN" in tagtide("flower", "--host", host, code=1)


def test_says_when_there_is_no_broker(tagtide):
    assert "TAGTIDE_BROKER_URL" in tagtide("flower", code=1)


def test_without_a_login_it_answers_only_to_loopback_names(start_flower):
    get = start_flower()
    assert get() == 200
    assert get(headers={"Host": "rebound.invalid"}) == 403


def test_asks_for_the_login(tagtide, start_flower):
    tagtide.set(flower_login="admin:a,b:c")
    get = start_flower()
    assert get() == get(auth=("admin", "a")) == get(auth=("b", "c")) == 401
    assert get(auth=("admin", "a,b:c")) == 200
