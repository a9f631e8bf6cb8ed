import math
import re

import requests
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.support import CHECKOUT
from tests.support.waiting import free_port, is_listening, wait_for

RULES = yaml.safe_load((CHECKOUT / "ops/alerts.yml").read_text())["groups"][0]["rules"]


def parse(text):
    """Keyed by the name without its prefix, then the labels' values in the order of the labels' names."""
    return {
        (
            sample.name.removeprefix("tagtide_"),
            *(value for _, value in sorted(sample.labels.items())),
        ): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def test_shows_a_backfill_whose_captions_are_blocked(tagtide, youtube):
    youtube.fail("429", on="captions", times=None)
    tagtide("backfill", "@crumb")
    metrics = parse(tagtide("metrics"))
    assert metrics["videos", "done"] == 12
    assert metrics["backlog_jobs", "captions"] == 12
    assert metrics["backlog_age_seconds", "captions"] == 0
    assert metrics["backlog_jobs", "rank"] == 0
    assert [key for key, value in metrics.items() if key[0] == "source_paused" and value] == [
        ("source_paused", "blocked", "captions")
    ]
    assert metrics["quota_left_units",] == 10_000 - youtube.units
    assert 0 <= metrics["snapshot_age_seconds", "category"] < 600
    assert 0 <= metrics["model_age_seconds", "current"] < 600

    alerted_on = {name for rule in RULES for name in re.findall(r"tagtide_(\w+)", rule["expr"])}
    assert alerted_on - {key[0] for key in metrics} == {"beat_age_seconds"}  # An embedded store has no beat.


def test_server_shows_work_that_nobody_takes_and_outlives_the_database(
    tagtide, postgres, database_url, broker_url
):
    port = free_port()
    tagtide.set(database_url=database_url, broker_url=broker_url)
    tagtide("backfill", "--no-wait", CHECKOUT / "examples/made-up-bakery.jsonl")
    tagtide.start("metrics", "--port", port)
    wait_for(lambda: is_listening(port))

    def scrape():
        return parse(requests.get(f"http://127.0.0.1:{port}/metrics", timeout=60).text)

    wait_for(lambda: scrape()["backlog_age_seconds", "train"] > 0)
    assert scrape()["videos", "pending"] == 24
    assert scrape()["beat_age_seconds",] == math.inf
    assert "choose another --host or --port" in tagtide("metrics", "--port", port, code=1)
    postgres.stop()
    assert scrape() == {("database_up",): 0}
    postgres.start()
    assert scrape()["database_up",] == 1


def test_the_manual_has_an_answer_to_each_alert():
    manual = (CHECKOUT / "docs/operations.md").read_text()
    assert set(re.findall(r"^\| `(Tagtide\w+)`", manual, re.MULTILINE)) == {rule["alert"] for rule in RULES}
