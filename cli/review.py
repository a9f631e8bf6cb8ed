"""`approve`, `reject` and `web`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from ..ranking.tag_rules import TAG_BUDGET
from ..schema.errors import InputError
from ..workers.context import open_context
from ..workers.lookup import find_video
from ..workers.review.bulk import approve_recommended, videos_to_review
from ..workers.review.decisions import Decision, decide, load_states
from ..workers.review.listing import Selection
from .selection import channel_or_all_options, required_channels
from .terminal import counted, safe

_NEXT_STEP = "`tagtide apply` shows what would be written to YouTube."
_MOST_LISTED = 20
# An id may start with a hyphen.
_IDS_ARE_NO_OPTIONS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


@click.command(context_settings=_IDS_ARE_NO_OPTIONS)
@click.argument("video", required=False)
@click.argument("tags", nargs=-1, metavar="[TAG]...")
@click.option("--recommended", is_flag=True, help="Every recommended tag, of one VIDEO or of a channel.")
@click.option(
    "--min-confidence", type=click.FloatRange(0, 1), help="With --recommended: only those at least this sure."
)
@click.option(
    "--from",
    "marked",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="An export in CSV or xlsx, with yes or no in its decision column.",
)
@channel_or_all_options
def approve(
    video: str | None,
    tags: tuple[str, ...],
    recommended: bool,
    min_confidence: float | None,
    marked: Path | None,
    channel: str | None,
    every: bool,
) -> None:
    """Approve tags: suggestions, or your own. Nothing reaches YouTube before `tagtide apply --yes`."""
    _refuse_unknown_options(video, tags)
    if bool(tags) + recommended + bool(marked) != 1 or (marked and video):
        raise click.UsageError("Give one of: VIDEO TAG..., --recommended, or --from FILE.")
    if min_confidence is not None and not recommended:
        raise click.UsageError("--min-confidence goes with --recommended.")
    if marked:
        _decide_from_file(marked, channel, every)
    elif recommended:
        _approve_recommended(video, min_confidence or 0, channel, every)
    elif video is not None:
        _decide(video, tags, approved=True)


@click.command(context_settings=_IDS_ARE_NO_OPTIONS)
@click.argument("video")
@click.argument("tags", nargs=-1, required=True, metavar="TAG...")
def reject(video: str, tags: tuple[str, ...]) -> None:
    """Reject tags, so that they are never suggested for this video again."""
    _refuse_unknown_options(video, tags)
    _decide(video, tags, approved=False)


@click.command()
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Any but loopback needs TAGTIDE_WEB_LOGIN."
)
@click.option(
    "--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one."
)
def web(host: str, port: int) -> None:
    """Serve the review page."""
    from ..web.server import serve

    serve(host, port, lambda address: click.echo(f"The review page is at {address} (Ctrl-C stops it)."))


def _refuse_unknown_options(video: str | None, tags: Sequence[str]) -> None:
    """A mistyped option must not be stored as a tag."""
    for word in (video, *tags) if video and len(video) != len("aB3dEfGh1jk") else tags:
        if word.startswith("--") or word == "-h":
            raise click.NoSuchOption(safe(word))


def _listed(decisions: Sequence[Decision]) -> str:
    tags = ", ".join(decision.tag for decision in decisions[:_MOST_LISTED])
    return safe(tags) + (
        f" and {len(decisions) - _MOST_LISTED:,} more" if len(decisions) > _MOST_LISTED else ""
    )


def _decide(video: str, tags: Sequence[str], approved: bool) -> None:
    with open_context().write() as connection:
        video_id = find_video(connection, video).id
        outcome = decide(connection, [Decision(video_id, tag, approved) for tag in tags])
        used = load_states(connection, [video_id])[video_id].used
    if outcome.recorded:
        click.echo(f"{'Approved' if approved else 'Rejected'}: {_listed(outcome.recorded)}")
    if outcome.unchanged:
        click.echo(
            f"Already {'approved or on the video' if approved else 'rejected'}: {_listed(outcome.unchanged)}"
        )
    if outcome.still_present:
        click.echo(
            f"Still on the video, until `tagtide undo` or Studio removes it: {_listed(outcome.still_present)}"
        )
    if outcome.recorded and approved:
        click.echo(f"The video's tags now take {used} of {TAG_BUDGET} characters. {_NEXT_STEP}")
    _fail_with([reason for _, reason in outcome.refused])


def _approve_recommended(video: str | None, min_confidence: float, channel: str | None, every: bool) -> None:
    context = open_context()
    with context.read() as connection:
        video_ids = [] if video is None else [find_video(connection, video).id]
        channel_ids = required_channels(connection, channel, every) if video is None else []
    for channel_id in channel_ids:
        video_ids += videos_to_review(context, Selection(channel_id))
    with click.progressbar(
        length=len(video_ids), label="Approving", file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:
        done = approve_recommended(context, video_ids, min_confidence, bar.update)
    if done.tags:
        click.echo(f"Approved {counted(done.tags, 'tag')} on {counted(done.videos, 'video')}. {_NEXT_STEP}")
    else:
        click.echo(
            "No recommended tag is waiting for a decision"
            + (" at that confidence." if min_confidence else ".")
        )


def _decide_from_file(path: Path, channel: str | None, every: bool) -> None:
    from ..workers.review.marked_file import decide_from_file

    context = open_context()
    with context.read() as connection:
        channel_ids = required_channels(connection, channel, every)
    result = decide_from_file(context, path, channel_ids)
    if not (
        result.approved or result.rejected or result.unchanged or result.other_channels or result.problems
    ):
        raise InputError(f"{path} has no decisions: write yes or no in its decision column.")
    repeated = f"; {result.unchanged:,} needed no change" if result.unchanged else ""
    click.echo(f"Approved {counted(result.approved, 'tag')} and rejected {result.rejected:,}{repeated}.")
    if result.typed:
        click.echo(f"Approved as your own, since they are not among the suggestions: {_listed(result.typed)}")
    if result.other_channels:
        click.echo(f"Left out {counted(result.other_channels, 'decision')} about other channels.")
    if result.approved:
        click.echo(_NEXT_STEP)
    _fail_with(result.problems)


def _fail_with(problems: Sequence[str]) -> None:
    for problem in problems[:_MOST_LISTED]:
        click.echo(f"Not recorded: {safe(problem)}", err=True)
    if len(problems) > _MOST_LISTED:
        click.echo(f"{len(problems) - _MOST_LISTED:,} more were not recorded.", err=True)
    if problems:
        raise click.exceptions.Exit(1)
