"""A creator with a channel on the stand-in, and tagtide's command line."""

import copy
import json
import subprocess

from click.testing import CliRunner
from sqlalchemy import delete, select, update
from tagtide.cli.main import tagtide
from tagtide.schema.tables import jobs, quota_days, services, videos
from tagtide.sources.youtube import YouTube
from tagtide.workers.context import now, open_context
from tagtide.workers.videos import store_videos
from tagtide.workers.writing.grants import save_grant

from tests.standin import video_id

RYE, OAT = video_id("rye"), video_id("oat")
LINES = [
    {
        "id": RYE,
        "title": "Rye bread in a day",
        "description": "Dark & sour.\n\n0:00 Starter – “ünïcode” 🍞",
        "tags": ["Baking", "baking", "rye"],
        "category": 26,
        "default_language": "en",
        "audio_language": "en-GB",
    },
    {"id": OAT, "title": "Oat loaf", "tags": ["baking"], "category": 27, "audio_language": "de"},
]


class Studio:
    def __init__(self, google):
        self.google = google

    @property
    def context(self):
        return open_context()

    def add_channel(self, title="Crumb", lines=LINES, login=True):
        channel = self.google.add_channel(title, copy.deepcopy(lines))
        self.fetch([line["id"] for line in lines])
        if login:
            self.log_in(channel)
        self.google.requests.clear()
        return channel

    def fetch(self, ids):
        facts = YouTube(self.google.api_key, self.google.url).videos(ids)
        with self.context.write() as connection:
            store_videos(connection, facts, fetched_at=now())

    def log_in(self, channel):
        grant = json.dumps(self.google.oauth.authorized_user(channel.id))
        return save_grant(self.context.settings, channel.id, grant.encode())

    def run(self, *arguments, status=0, typed=None):
        result = CliRunner().invoke(tagtide, arguments, input=typed, catch_exceptions=False)
        assert status in (None, result.exit_code), result.output
        assert not any(secret in result.output for secret in self.google.oauth.secrets())
        return result.output

    def start(self, *arguments, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(["tagtide", *arguments], text=True, **pipes | options)

    def approve(self, video, *tags):
        self.run("approve", video, *tags)

    def history(self, *arguments):
        return [json.loads(line) for line in self.run("history", "--json", *arguments).splitlines()]

    def stored(self, video):
        with self.context.read() as connection:
            return connection.execute(select(videos).where(videos.c.id == video)).one()

    def tags(self, video):
        return set(self.google.videos[video].tags)

    def snapshot(self):
        """Everything about every video. YouTube sorts the tags."""
        return {id_: vars(video) | {"tags": sorted(video.tags)} for id_, video in self.google.videos.items()}

    def written_videos(self):
        return [request.json()["id"] for request in self.google.seen("videos.update")]

    def next_day(self):
        self.google.new_day()
        with self.context.write() as connection:
            connection.execute(delete(quota_days))
            connection.execute(delete(services))
            connection.execute(update(jobs).where(jobs.c.kind == "write").values(due_at=now()))
