"""Alembic runs this to apply migrations, on the connection that `migrating.upgrade` hands it."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
