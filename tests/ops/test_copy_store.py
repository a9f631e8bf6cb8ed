import json
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import select
from tagtide.schema.writing_tables import writes
from tagtide.workers.context import open_context
from tagtide.workers.settings import Settings

from tests.pipeline.made_up import made_up_videos, write_videos

FIRST, SECOND = (video["id"] for video in made_up_videos(2))


def every_row(**settings):
    context = open_context(Settings(**settings))
    with context.read() as connection:
        rows = {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in writes.metadata.sorted_tables
        }
    context.engine.dispose()
    return rows


@pytest.fixture
def small_store(tagtide):
    tagtide("backfill", write_videos(tagtide.folder / "small.jsonl", made_up_videos(2)))
    return tagtide.folder / "home"


def test_postgres_goes_on_where_the_embedded_store_stood(tagtide, youtube, database_url):
    old_home = tagtide.folder / "home"
    channel = next(iter(youtube.channels.values()))
    (old_home / "grants").mkdir(parents=True)
    (old_home / "grants" / f"{channel.id}.json").write_text(
        json.dumps(youtube.oauth.authorized_user(channel.id))
    )
    tagtide("backfill", "@crumb")
    tagtide("approve", FIRST, "Crème brûlée")
    tagtide("reject", SECOND, "sea salt")
    tagtide("apply", "--yes")
    assert "Crème brûlée" in youtube.videos[FIRST].tags
    before, export = every_row(home=old_home), tagtide("export")

    tagtide.set(database_url=database_url, home=tagtide.folder / "new-home")
    output = tagtide("copy-store", old_home)
    assert "1 channel, 12 videos, 2 decisions, 1 write" in output
    assert every_row(database_url=database_url) == before == every_row(home=old_home)
    assert tagtide("export") == export

    # These take new ids in each table that counts them, and need the login and the history.
    tagtide("undo", "--yes")
    assert "Crème brûlée" not in youtube.videos[FIRST].tags
    tagtide("backfill", write_videos(tagtide.folder / "other.jsonl", made_up_videos(2, seed="other")))
    assert json.loads(tagtide("status", "--json"))["done"] == 14


def test_refuses_a_database_that_is_in_use(tagtide, small_store, database_url):
    assert "TAGTIDE_DATABASE_URL" in tagtide("copy-store", code=1)
    tagtide.set(database_url=database_url)
    assert "holds no store" in tagtide("copy-store", tagtide.folder / "mistyped", code=1)
    assert not (tagtide.folder / "mistyped").exists()
    tagtide("copy-store")
    tagtide("reject", FIRST, "sea salt")
    before = every_row(database_url=database_url)
    assert "already holds" in tagtide("copy-store", code=1)
    assert every_row(database_url=database_url) == before


def test_a_damaged_store_is_not_half_copied(tagtide, small_store, database_url):
    with closing(sqlite3.connect(small_store / "tagtide.db")) as connection, connection:
        connection.execute("DELETE FROM videos")  # Foreign keys are off here, so their suggestions stay.
    tagtide.set(database_url=database_url)
    assert "nothing was copied" in tagtide("copy-store", code=1)
    assert not any(every_row(database_url=database_url).values())
