"""Every command and page on a small store and on large ones, which are copies of the small one's rows."""

import re
import shutil
import statistics
import time
from contextlib import ExitStack

import requests
from sqlalchemy import insert, literal, select, update
from tagtide.schema.tables import (
    channels,
    keyphrase_lists,
    models,
    suggestions,
    transcripts,
    trend_lists,
    videos,
)
from tagtide.workers.context import open_context
from tagtide.workers.settings import Settings

from tests.support.servers import Postgres
from tests.support.waiting import free_port, is_listening, wait_for

from .corpus import write_trends
from .harness import Store

SEED = 200
VIDEO, CHANNEL = "video-100", ("--channel", "Channel 1")
NUMERIC = {"gensim", "numpy", "pandas", "safetensors", "scipy", "tokenizers"}
PAGES = {
    "channels": "/channels",
    "overview": "/channels/1",
    "videos": "/channels/1/videos",
    "videos, oldest": "/channels/1/videos?order=oldest&page=3",
    "videos, new": "/channels/1/videos?show=new",
    "videos, no tags": "/channels/1/videos?show=untagged",
    "videos, approved": "/channels/1/videos?show=approved",
    "search, common word": "/channels/1/videos?search=the",
    "search, no match": "/channels/1/videos?search=zzzz",
    "bulk preview": "/channels/1/approve",
    "video": f"/video?id={VIDEO}",
}
INSTANT = [("--help",), ("status",), ("show", VIDEO)]
# In this order, since some change the store.
OTHERS = [
    ("channels", "list"),
    ("export", *CHANNEL),
    ("export", "--format", "csv", *CHANNEL),
    ("export", "--since", "2099-01-01"),
    ("metrics",),
    ("doctor",),
    ("migrate",),
    ("retry",),
    ("refresh",),
    ("trends", "import", "trends.csv", "--category", "Music"),
    ("backfill", "--no-train", "videos.jsonl"),
    ("approve", VIDEO, "my own tag"),
    ("reject", VIDEO, "another tag"),
    ("approve", "--recommended", *CHANNEL),
    ("apply", *CHANNEL),
    ("undo", *CHANNEL),
    ("history",),
    ("channels", "pause", "Channel 1"),
    ("forget", "--yes", "Channel 1"),
]


def copy_rows(connection, table, which, **changed):
    rows = select(*(changed.get(column.name, column) for column in table.c)).where(which)
    connection.execute(insert(table).from_select(table.c.keys(), rows))


def grown(bench, seed, channel_count, copies):
    """Only the timed channel gets transcripts and keyphrase lists, which are read by id alone."""
    store = Store(bench.folder)
    shutil.copytree(seed.home, store.home)
    context = open_context(Settings(home=store.home, database_url=None, broker_url=None))
    with context.write() as connection:
        originals = connection.scalars(select(videos.c.id)).all()
        for number in range(1, channel_count + 1):
            new = literal(number)
            if number > 1:
                names = {"key": literal(f"name:{number}"), "title": literal(f"Channel {number}")}
                copy_rows(connection, channels, channels.c.id == 1, id=new, model_id=new, **names)
                copy_rows(connection, models, models.c.channel_id == 1, id=new, channel_id=new)
            tables = [
                videos,
                suggestions,
                trend_lists,
                *([transcripts, keyphrase_lists] if number == 1 else []),
            ]
            for copy in range(number == 1, copies):
                for table in tables:
                    (key,) = table.primary_key
                    changed = {key.name: key + f"-{number}-{copy}", "channel_id": new}
                    copy_rows(connection, table, key.in_(originals), **changed)
        connection.execute(update(channels).values(video_count=SEED * copies))
    context.engine.dispose()
    store.require_done(SEED * channel_count * copies)
    return store


def compare(bench, name, values, form):
    cells = (f"{form.format(value):>9} {value / values[0]:5.1f}x" for value in values[1:])
    bench.figure(name, "  ".join([f"{form.format(values[0]):>9}", *cells]))
    return values[1] / values[0]


def time_pages(bench, sizes):
    ratios = []
    with ExitStack() as running, requests.Session() as session:
        ports = [free_port() for _ in sizes]
        for store, port in zip(sizes, ports, strict=True):
            running.enter_context(store.serving("web", "--port", port))
        wait_for(lambda: all(map(is_listening, ports)), "the review pages")

        def milliseconds(port, address):
            started = time.perf_counter()
            session.get(f"http://127.0.0.1:{port}{address}", timeout=120).raise_for_status()
            return 1000 * (time.perf_counter() - started)

        for name, address in PAGES.items():
            rounds = [[milliseconds(port, address) for port in ports] for _ in range(15)]
            medians = list(map(statistics.median, zip(*rounds, strict=True)))
            ratios.append(compare(bench, f"Page: {name} (wall time)", medians, "{:.1f} ms"))
    return max(ratios)


def numeric_imports(store):
    loaded = set()
    for command in INSTANT:
        store.run(*command, env={"PYTHONPROFILEIMPORTTIME": "1"})
        loaded |= NUMERIC & set(re.findall(r"\| +(\w+)", store.errors))
    return loaded


def stores(bench):
    """Commands and pages on 200 videos, on 200 channels of 1,000, and on one channel of 20,000."""
    made = enumerate(bench.corpus.long_catalogue(SEED + 1, channels=1, most_words=1500))
    *first, latest = (video | ({} if number % 5 else {"tags": []}) for number, video in made)
    small, _ = bench.backfill(first)
    shapes = [(bench.corpus.scaled(200), 5), (1, bench.corpus.scaled(100))]
    sizes = [small, *(grown(bench, small, *shape) for shape in shapes)]
    headings = (f"{f'{count} x {copies * SEED:,}':>16}" for count, copies in shapes)
    bench.figure("CPU time, by channels x videos", "  ".join([f"{f'1 x {SEED}':>9}", *headings]))

    def costs(*command, rounds=1):
        return [min(store.run(*command, keep_output=False) for _ in range(rounds)) for store in sizes]

    def time_command(command, rounds=1):
        return compare(
            bench, " ".join(command), [cost.cpu for cost in costs(*command, rounds=rounds)], "{:.2f} s"
        )

    slowest_command = max(time_command(command, rounds=3) for command in INSTANT)
    slowest_page = time_pages(bench, sizes)
    loaded = numeric_imports(small)
    exports = costs("export")
    compare(bench, "export", [cost.cpu for cost in exports], "{:.2f} s")
    compare(bench, "export, peak memory", [cost.megabytes for cost in exports], "{:.0f} MB")
    with Postgres() as postgres:
        copies = [store.run("--database-url", postgres.create_database(), "copy-store") for store in sizes]
    compare(bench, "copy-store", [cost.cpu for cost in copies], "{:.2f} s")
    for store in sizes:
        store.file_of([latest])
        write_trends(store.folder / "trends.csv", *bench.corpus.searches(0))
    for command in OTHERS:
        time_command(command)

    bench.at_most("--help, status and show, many channels / small", slowest_command, 2)
    bench.at_most("The worst page, many channels / small", slowest_page, 2)
    # Not against the small store, which is too small to fill SQLite's cache.
    bench.at_most(
        "Memory of export, many channels / one large", exports[1].megabytes / exports[2].megabytes, 1.2
    )
    bench.at_most(
        f"Numeric libraries in --help, status and show {sorted(loaded) or ''}", len(loaded), 0, "{}"
    )
