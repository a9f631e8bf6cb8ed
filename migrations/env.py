"""Alembic's entry point. `upgrade.ensure_current` hands it a connection inside a transaction."""

from alembic import context

connection = context.config.attributes["connection"]
if connection.dialect.name == "postgresql":
    # A migration that waits for a long reader would hold up every query behind it.
    connection.exec_driver_sql("SET LOCAL lock_timeout = '60s'")
context.configure(connection=connection, transactional_ddl=True)
context.run_migrations()
