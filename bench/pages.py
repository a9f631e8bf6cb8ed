"""Time each review page on 200 videos, on 200 channels of 1,000, and on one channel of 20,000.

    python bench/pages.py VIDEOS.jsonl [TRENDS.csv]

The first 200 videos are backfilled as one channel. The larger stores are copies of its rows.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from sqlalchemy import Connection, insert, literal, select, update
from tagtide.schema.tables import channels, keyphrase_lists, suggestions, transcripts, trend_lists, videos
from tagtide.web.app import create_app
from tagtide.workers.context import Context, open_context
from tagtide.workers.settings import Settings

SEED_VIDEOS = 200
CATEGORY = "27"
ROUNDS = 25
# Name -> channels, and copies of the seed in each.
STORES = {"200": (1, 1), "200 x 1,000": (200, 5), "1 x 20,000": (1, 100)}
PAGES = {
    "channels": "/channels",
    "overview": "/channels/1",
    "videos": "/channels/1/videos",
    "videos, oldest": "/channels/1/videos?order=oldest&page=7",
    "videos, new": "/channels/1/videos?show=new",
    "videos, no tags": "/channels/1/videos?show=untagged",
    "videos, approved": "/channels/1/videos?show=approved",
    "search, common": "/channels/1/videos?search=the",
    "search, no match": "/channels/1/videos?search=zzzz",
    "bulk preview": "/channels/1/approve",
    "video": "/video?id=100",
}


def backfill_seed(home: Path, source: Path, trends: list[str]) -> None:
    seed = home.parent / "seed.jsonl"
    with source.open(encoding="utf-8") as lines, seed.open("w", encoding="utf-8") as out:
        for number, line in enumerate(islice(lines, SEED_VIDEOS)):
            video = json.loads(line) | {"id": str(number), "channel": "Seed", "category": CATEGORY}
            print(json.dumps(video | ({} if number % 5 else {"tags": []})), file=out)
    commands = [["trends", "import", path, "--category", CATEGORY] for path in trends]
    for command in [*commands, ["backfill", str(seed)]]:
        env = os.environ | {"TAGTIDE_HOME": str(home), "TAGTIDE_DATABASE_URL": "", "TAGTIDE_BROKER_URL": ""}
        subprocess.run(["tagtide", *command], env=env, check=True, capture_output=True)


def copy_seed(connection: Connection, channel_id: int, suffix: str) -> None:
    """Only the timed channel gets transcripts and shortlists, which are read by id alone."""
    seed_ids = [str(number) for number in range(SEED_VIDEOS)]
    tables = (suggestions, transcripts, keyphrase_lists, trend_lists) if channel_id == 1 else (suggestions,)
    for table in (videos, *tables):
        (key,) = table.primary_key.columns
        changed = {key.name: key + suffix, "channel_id": literal(channel_id)}
        rows = select(*(changed.get(column.name, column) for column in table.c)).where(key.in_(seed_ids))
        connection.execute(insert(table).from_select(table.c.keys(), rows))


def grow(context: Context, channel_count: int, copies: int) -> None:
    with context.write() as connection:
        connection.execute(update(channels).values(title="Channel 1"))
        for id_ in range(2, channel_count + 1):
            connection.execute(insert(channels).values(id=id_, key=f"name:{id_}", title=f"Channel {id_}"))
        for id_ in range(1, channel_count + 1):
            for copy in range(id_ == 1, copies):
                copy_seed(connection, id_, f"-{id_}-{copy}")
        connection.execute(update(channels).values(video_count=copies * SEED_VIDEOS))


def requests_to(context: Context) -> dict[str, Callable[[], object]]:
    client = create_app(context).test_client()
    token = re.findall(r'name="csrf_token" value="(.+?)"', client.get(PAGES["video"]).text)[0]

    def get(address: str) -> Callable[[], object]:
        if (status := client.get(address).status_code) != 200:
            sys.exit(f"{address} answered {status}")
        return lambda: client.get(address)

    def decide() -> None:
        for action in ("reject", "withdraw"):
            client.post(PAGES["video"], data={"csrf_token": token, action: "some tag"}, follow_redirects=True)

    return {name: get(address) for name, address in PAGES.items()} | {"two decisions": decide}


def cpu_milliseconds(request: Callable[[], object]) -> float:
    start = time.process_time()
    request()
    return 1000 * (time.process_time() - start)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        backfill_seed(Path(folder, "seed"), Path(sys.argv[1]), sys.argv[2:])
        stores = []
        for name, size in STORES.items():
            home = shutil.copytree(Path(folder, "seed"), Path(folder, name))
            context = open_context(Settings(home=home, database_url=None, broker_url=None))
            grow(context, *size)
            stores.append(requests_to(context))
        print(f"{'Median CPU ms, SQLite':22}", *(f"{name:>15}" for name in STORES))
        for page in stores[0]:
            rounds = [[cpu_milliseconds(store[page]) for store in stores] for _ in range(ROUNDS)]
            medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
            print(f"{page:22}", *(f"{ms:8.1f} ({ms / medians[0]:3.1f}x)" for ms in medians))


if __name__ == "__main__":
    main()
