import subprocess
import sys
from contextlib import closing

import psycopg2
import pytest

from tests.support.waiting import is_listening

# These only announce a call, as the socket module does before making it. No socket exists, so nothing is sent
# even when the guard is broken.
OUTWARD_EVENTS = [
    ("socket.connect", None, ("192.0.2.1", 443)),
    ("socket.sendto", None, ("2001:db8::1", 53, 0, 0)),
    ("socket.getaddrinfo", "host.invalid", 443, 0, 0, 0),
]


@pytest.mark.parametrize("event", OUTWARD_EVENTS)
def test_guard_refuses_other_hosts_here_and_in_subprocesses(event):
    with pytest.raises(PermissionError, match="only loopback"):
        sys.audit(*event)
    child = subprocess.run([sys.executable, "-c", f"import sys; sys.audit{event}"], capture_output=True)
    assert b"only loopback" in child.stderr


@pytest.mark.parametrize("crash", [False, True])
def test_postgres_keeps_its_port_and_rows_over_a_restart(postgres, database_url, crash):
    with closing(psycopg2.connect(database_url)) as connection:
        connection.cursor().execute("CREATE TABLE kept AS SELECT 7")
        connection.commit()
        postgres.stop(crash)
    assert not is_listening(postgres.port)
    postgres.start()
    with closing(psycopg2.connect(database_url)) as connection, connection.cursor() as cursor:
        cursor.execute("SELECT * FROM kept")
        assert cursor.fetchall() == [(7,)]


def test_redis_comes_back_empty_on_its_port(redis_server, broker_url):
    redis_server.client().set("message", 1)
    redis_server.restart()
    assert redis_server.url == broker_url
    assert redis_server.client().dbsize() == 0
