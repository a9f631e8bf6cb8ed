import socket
from urllib.parse import urlencode

import pytest
from tagtide.web.app import create_app
from tagtide.workers.context import Context, open_context
from tagtide.workers.settings import Settings

from ..review.store import RYE
from ..support.waiting import free_port

VIDEO = f"/video?{urlencode({'id': RYE})}"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("127.0.0.1", 200),
        ("[::1]:8000", 200),
        ("other.example", 400),
        ("localhost.other.example", 400),
        ("127.0.0.1.other.example:8000", 400),
    ],
)
def test_only_its_own_host_names_are_served(client, host, status):
    response = client.get(VIDEO, headers={"Host": host})
    assert (response.status_code, "Dark rye" in response.text) == (status, status == 200)


def test_every_form_needs_its_token(client, store):
    forms = [rule.rule for rule in client.application.url_map.iter_rules() if "POST" in rule.methods]
    assert len(forms) == 4
    for form in forms:
        address = form.replace("<int(max=2147483647):channel_id>", str(store.channel_id))
        response = client.post(address, data={"id": RYE, "approve": "rye", "never": "rye", "percent": 0})
        assert (response.status_code, "reload" in response.text) == (400, True)
    assert store.decided() == {}


def test_a_form_from_another_site_is_refused_even_with_a_token(client, post, store):
    client.environ_base["HTTP_SEC_FETCH_SITE"] = "same-site"
    assert (post(VIDEO, approve="rye").status_code, store.decided()) == (403, {})


def test_a_login_covers_all_but_health(store, monkeypatch):
    monkeypatch.setenv("TAGTIDE_WEB_LOGIN", "ada:pass:wörd")
    monkeypatch.setenv("TAGTIDE_WEB_HOSTS", "tags.example, other.example:8443")
    client = create_app(open_context()).test_client()
    refused = client.get(VIDEO)
    assert (refused.status_code, refused.www_authenticate.type) == (401, "basic")
    assert client.get(VIDEO, auth=("ada", "wrong")).status_code == 401
    statuses = [
        client.get(VIDEO, auth=("ada", "pass:wörd"), headers={"Host": host}).status_code
        for host in ("tags.example", "other.example:8443", "192.0.2.1:8000", "third.example")
    ]
    assert statuses == [200, 200, 200, 400]
    assert client.get("/health").text == "ok\n"


@pytest.mark.parametrize(("host", "names"), [("0.0.0.0", ""), ("", ""), ("127.0.0.1", "tags.example")])
def test_it_does_not_start_within_reach_of_others_without_a_login(store, monkeypatch, host, names):
    monkeypatch.setenv("TAGTIDE_WEB_HOSTS", names)
    done = store.run("web", "--host", host)
    assert (done.exit_code, "TAGTIDE_WEB_LOGIN" in done.stderr) == (1, True)


def test_a_taken_port_is_explained(store):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = store.run("web", "--port", taken.getsockname()[1])
    assert (done.exit_code, "--port" in done.stderr) == (1, True)


def test_an_unreachable_database_is_explained_without_its_password():
    settings = Settings(database_url=f"postgresql://ada:secret@127.0.0.1:{free_port()}/tags")
    client = create_app(Context(settings)).test_client()
    page = client.get("/")
    assert (page.status_code, client.get("/health").status_code, "secret" in page.text) == (503, 503, False)
