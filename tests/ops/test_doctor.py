from contextlib import closing

import psycopg2

from tests.support.waiting import free_port, wait_for


def findings(output):
    return {
        name: (verdict, detail) for verdict, name, detail in (s.split(None, 2) for s in output.splitlines())
    }


def failures(output):
    return {name: detail for name, (verdict, detail) in findings(output).items() if verdict == "FAIL"}


def test_a_new_install_is_healthy_and_gets_no_store(tagtide):
    assert findings(tagtide("doctor"))["ranker"][0] == "ok"
    assert not (tagtide.folder / "home").exists()


def test_names_a_wrong_setting(tagtide):
    tagtide.set(lease_seconds="soon")
    assert "TAGTIDE_LEASE_SECONDS" in failures(tagtide("doctor", code=1))["settings"]


def test_reports_both_servers_without_their_passwords(tagtide):
    nowhere = f"secret-word@127.0.0.1:{free_port()}"
    tagtide.set(database_url=f"postgresql://user:{nowhere}/store", broker_url=f"redis://:{nowhere}/0")
    output = tagtide("doctor", "beat", "workers", code=1)
    assert failures(output).keys() == {"database", "broker"}
    assert "secret-word" not in output


def test_following_its_advice_mends_a_deployment(tagtide, database_url, broker_url):
    tagtide.set(database_url=database_url, broker_url=broker_url)
    problems = failures(tagtide("doctor", "schema", "workers", "local-worker", code=1))
    assert "`tagtide migrate`" in problems["schema"]
    assert "`tagtide worker`" in problems["workers"]
    assert "local-worker" in problems
    tagtide("migrate")
    assert "`tagtide beat`" in failures(tagtide("doctor", "beat", code=1))["beat"]

    tagtide.start("beat")
    tagtide.start("worker", "--queue", "compute", "--concurrency", 1)

    def only_the_network_worker_is_missing():
        problems = failures(tagtide("doctor", "beat", "workers", "local-worker", code=1))
        return problems.keys() == {"workers"} and "`tagtide worker --queue network`" in problems["workers"]

    wait_for(only_the_network_worker_is_missing)


def test_names_a_schema_from_a_newer_version(tagtide, database_url):
    tagtide.set(database_url=database_url)
    tagtide("migrate")
    with closing(psycopg2.connect(database_url)) as connection, connection:
        connection.cursor().execute("UPDATE alembic_version SET version_num = '9999'")
    assert "upgrade tagtide" in failures(tagtide("doctor", "schema", code=1))["schema"]


def test_names_a_redis_that_evicts(tagtide, database_url, broker_url, redis_server):
    tagtide.set(database_url=database_url, broker_url=broker_url)
    redis_server.client().config_set("maxmemory", "1gb", "maxmemory-policy", "allkeys-lru")
    try:
        assert "noeviction" in failures(tagtide("doctor", "broker", code=1))["broker"]
    finally:
        redis_server.restart()


def test_tries_the_key_for_one_unit_and_never_shows_it(tagtide, youtube):
    assert findings(tagtide("doctor", "key"))["key"][0] == "ok"
    assert youtube.units == 1
    tagtide.set(youtube_api_key="AIzaMistyped")
    output = tagtide("doctor", "key", code=1)
    assert "TAGTIDE_YOUTUBE_API_KEY" in failures(output)["key"]
    assert "AIzaMistyped" not in output
