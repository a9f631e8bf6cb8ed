"""The `tagtide` command. A subcommand's module is imported only when it runs."""

import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from ..schema.errors import TagtideError
from .terminal import safe

# section -> command -> (module:function, summary)
COMMANDS = {
    "Get suggestions": {
        "backfill": ("backfill:backfill", "Suggest tags for a channel, playlist, video, file or folder."),
        "refresh": ("backfill:refresh", "Do now what the nightly schedule does."),
        "status": ("status:status", "Show progress, what waits, failures and quota."),
        "show": ("show:show", "Show a video's suggestions with their evidence."),
        "export": ("export:export", "Write suggestions to standard output."),
        "channels": ("channels:channels", "List, set up, pause and resume channels."),
        "trends": ("trends:trends", "Import Google Trends exports."),
        "evaluate": ("evaluate:evaluate", "Measure quality on videos that have tags."),
    },
    "Review and apply": {
        "web": ("review:web", "Serve the review page."),
        "approve": ("review:approve", "Approve tags."),
        "reject": ("review:reject", "Reject tags, so that they never return."),
        "login": ("writing:login", "Allow tagtide to write to a channel."),
        "logout": ("writing:logout", "Delete a channel's login."),
        "apply": ("writing:apply", "Write approved tags to YouTube."),
        "undo": ("writing:undo", "Take back tags that tagtide wrote."),
        "history": ("writing:history", "List what was written."),
    },
    "Run and look after it": {
        "worker": ("processes:worker", "Do the queued work."),
        "beat": ("processes:beat", "Keep the schedule and hand out work that is due."),
        "flower": ("operate:flower", "Watch the workers in a browser."),
        "metrics": ("operate:metrics", "Give Prometheus metrics."),
        "doctor": ("doctor:doctor", "Check the set-up, and name the fix for each problem."),
        "retry": ("backfill:retry", "Put failed work back in the queue."),
        "forget": ("channels:forget", "Remove everything about a channel."),
        "migrate": ("processes:migrate", "Bring the database's schema up to date."),
        "copy-store": ("operate:copy_store", "Copy the store to another database."),
    },
}
_TARGETS = {name: target for section in COMMANDS.values() for name, (target, _) in section.items()}


def explain(error: Exception) -> str | None:
    """The sentence for a failure that is not a bug."""
    if isinstance(error, TagtideError):
        return str(error)
    if isinstance(error, OSError):
        place = f" {error.filename}" if error.filename else " a file or connection"
        return f"Cannot use{place} ({error.strerror or error}): check it and run the command again."
    from ..workers.failures import server_problem

    return server_problem(error)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_TARGETS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _TARGETS:
            return None
        module, function = _TARGETS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f".{module}", __package__), function)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(10), summary) for name, (_, summary) in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if (sentence := explain(error)) is None:
                raise
            raise click.ClickException(safe(sentence)) from None


@click.group(cls=Commands, context_settings={"max_content_width": 100})
@click.version_option(package_name="tagtide")
@click.option("--home", metavar="FOLDER", help="Folder of the embedded store.")
@click.option("--database-url", metavar="URL", help="Postgres, in place of the embedded store.")
@click.option("--broker-url", metavar="URL", help="Redis, to hand the work to workers.")
@click.option("--ranker", type=click.Choice(["learned", "paper", "pke"]), help="How tags are ranked.")
def tagtide(**options: str | None) -> None:
    """Suggest tags for every video of a YouTube channel, and keep them current.

    Settings also come from TAGTIDE_* variables and a .env file.
    """
    # Through the environment, they reach child processes too.
    os.environ.update({f"TAGTIDE_{name.upper()}": value for name, value in options.items() if value})


def main() -> None:
    # Work is spread over processes. Threads inside each would only fight over the same cores.
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    # Batches make many short-lived records and few cycles, so collecting at the default rate is wasted.
    gc.set_threshold(50_000, 20)
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="replace")
    tagtide(prog_name="tagtide")
