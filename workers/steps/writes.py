"""A channel's turn at writing approved tags to YouTube."""

from ..leases import Lease
from ..writing import step


def write_tags(lease: Lease) -> None:
    due_at = step.run(lease.context, lease.jobs[0].channel_id)
    with lease.context.write() as connection:
        if due_at is None:
            lease.finish(connection, lease.subjects)
        else:
            lease.release(connection, lease.subjects, due_at)
