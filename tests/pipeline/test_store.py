"""The schema, the settings and the clock."""

from datetime import UTC, datetime, time, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from tagtide.cli.main import COMMANDS
from tagtide.schema import tables, writing_tables
from tagtide.workers import quota
from tagtide.workers.context import open_context
from tagtide.workers.schedule import last_slot
from tagtide.workers.settings import Settings, load_settings

from tests.support import CHECKOUT
from tests.support.waiting import free_port


def test_the_migrations_give_the_tables(app, on_both):
    assert writing_tables.writes.metadata is tables.metadata
    with open_context().read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_store_of_a_later_version_is_refused(app):
    app.sql(text("UPDATE alembic_version SET version_num = '9999'"))
    assert "upgrade tagtide" in app("status", code=1)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("lease_seconds", "soon"),
        ("ranker", "best"),
        ("time_zone", "Mars/Olympus"),
        ("refresh_time", "25:00"),
        ("database_url", "mysql://me:hunter2@host/db"),
        ("broker_url", "redis://127.0.0.1:1"),
        ("web_login", "hunter2"),
        ("trends_url", "example"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(app, name, value):
    app.set(**{name: value})
    [line] = app("status", code=1).splitlines()
    assert f"TAGTIDE_{name.upper()}" in line
    assert "hunter2" not in line


def test_a_store_that_cannot_be_used_gets_one_sentence(app):
    (app.folder / "home").mkdir()
    (app.folder / "home" / "tagtide.db").write_text("not a database, " * 20)
    [line] = app("status", code=1).splitlines()
    assert "TAGTIDE_HOME" in line
    app.set(database_url=f"postgresql://me:hunter2@127.0.0.1:{free_port()}/tagtide")
    [line] = app("status", code=1).splitlines()
    assert "TAGTIDE_DATABASE_URL" in line
    assert "hunter2" not in line


def test_an_empty_variable_hides_the_env_file(app, monkeypatch):
    monkeypatch.chdir(app.folder)
    (app.folder / ".env").write_text("\ufeffTAGTIDE_CAPTIONS=OFF\r\nTAGTIDE_TRENDS=off\r\nOTHER=1\r\n")
    app.set(trends="")
    assert (load_settings().captions, load_settings().trends) == ("off", "on")


def test_every_day_has_one_refresh_across_clock_changes():
    settings = Settings(refresh_time=time(2, 30), time_zone="Europe/Berlin")
    for start in (datetime(2026, 3, 27, 12, tzinfo=UTC), datetime(2026, 10, 23, 12, tzinfo=UTC)):
        moments = [start + timedelta(minutes=10 * step) for step in range(4 * 144)]
        slots = {last_slot(settings, moment) for moment in moments}
        assert len(slots) == len({slot.date() for slot in slots}) == 5


def test_the_quota_day_is_pacific_and_writes_leave_a_reserve(app, monkeypatch):
    context = open_context()
    monkeypatch.setattr(quota, "now", lambda: datetime(2026, 7, 2, 6, 59, tzinfo=UTC))
    assert quota.next_reset() == datetime(2026, 7, 2, 7, tzinfo=UTC)
    quota.spend(context, 9900, keep_reserve=True)
    with pytest.raises(quota.ReserveError):
        quota.spend(context, 50, keep_reserve=True)
    quota.spend(context, 100)
    monkeypatch.setattr(quota, "now", lambda: datetime(2026, 7, 2, 7, 1, tzinfo=UTC))
    with context.read() as connection:
        assert quota.units_left(connection, context.settings) == 10_000


def test_every_command_and_setting_is_in_the_manual(app):
    commands, settings = ((CHECKOUT / "docs" / name).read_text() for name in ("commands.md", "settings.md"))
    for name in (name for section in COMMANDS.values() for name in section):
        assert "Usage" in app(name, "--help")
        assert f"`{name}" in commands
    for name in Settings.model_fields:
        assert f"`{name.upper()}`" in settings
