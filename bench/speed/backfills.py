"""Whole backfills on the embedded store. Times are CPU times of the command, start-up included."""

import json
import random
import subprocess
import sys
from collections import Counter
from math import ceil
from zlib import crc32

from tests.standin import StandIn

from .corpus import CATEGORY, by_channel, evenly, text_of
from .harness import HERE, Store, per_video

PERCENT = "{:.1%}"
MEGABYTES = "{:.0f} MB"


def peer_seconds(bench, name, python, texts):
    """None where that Python lacks the peer."""
    if subprocess.run([python, "-c", f"import {name}"], capture_output=True).returncode:
        bench.figure(name, f"not measured: {python} cannot import it")
        return None
    (path := bench.folder / "texts.json").write_text(json.dumps(texts))
    return float(subprocess.check_output([python, "-I", HERE / "peers.py", name, path]))


def backfill(bench):
    """A first backfill of real channels beside YAKE and pke, and the same backfill again."""
    videos = bench.corpus.channels
    store, first = bench.backfill(videos)
    again = store.run("backfill", store.folder / "videos.jsonl")
    bench.figure(f"tagtide, {len(videos):,} videos", per_video(first.cpu, len(videos)))
    bench.figure("Its wall time and peak memory", f"{first.wall:.1f} s, {first.megabytes:.0f} MB")
    texts = sorted(map(text_of, videos), key=len)
    if yake := peer_seconds(bench, "yake", sys.executable, texts):
        bench.figure("YAKE's extraction, every text", per_video(yake, len(texts)))
        bench.at_most("tagtide / YAKE", first.cpu / yake, 1 / 2, "{:.3f}")
    # The sample leaves out the very longest texts, on which pke is slowest, so it favours pke.
    sample = evenly(texts, bench.pke_sample or len(texts))
    if pke := peer_seconds(bench, "pke", bench.pke_python, sample):
        bench.figure(f"pke, a sample of {len(sample):,} texts spread by length", per_video(pke, len(sample)))
        bench.at_most("tagtide / pke", first.cpu / len(texts) / (pke / len(sample)), 1 / 25, "{:.3f}")
    bench.figure("The same backfill again", f"{again.cpu:.2f} s")
    bench.at_most("Again / first", again.cpu / first.cpu, 0.15, PERCENT)


def night(bench):
    """The real channels from the stand-in: quota, then a night with new trends and 1% new videos."""
    videos = bench.corpus.channels
    new = evenly(videos, ceil(len(videos) / 100))
    nights = []

    def searches(lookup):
        top, _ = bench.corpus.searches(crc32(repr(lookup).encode()))
        chosen = random.Random(f"{lookup}{len(nights)}").sample(top, min(50, len(top)))
        return chosen[:25], [(query, 10 * value) for query, value in chosen[25:]]

    with StandIn() as google:
        google.searches = searches
        channels = {
            name: google.add_channel(name, [video for video in theirs if video not in new], country="US")
            for name, theirs in by_channel(videos).items()
        }
        unpaced = {"TAGTIDE_CAPTIONS_PACE_SECONDS": "0", "TAGTIDE_TRENDS_PACE_SECONDS": "0"}
        store = Store(bench.folder, env=google.env | unpaced)
        full = store.run("backfill", *(channel.id for channel in channels.values()))
        store.require_done(len(videos) - len(new))
        units, pages = (
            google.units,
            sum(ceil(n / 50) for n in Counter(v.channel_id for v in google.videos.values()).values()),
        )

        nights.append("new searches")
        for video in new:
            google.add_video(channels[video["channel"]], video | {"published_at": "2099-01-01"})
        before = len(google.seen("trends.related"))
        nightly = store.run("refresh", "--patient")
        store.require_done(len(videos))
        lookups = len(google.seen("trends.related")) - before
    bench.figure(
        f"Backfill of {len(channels)} channels, fetching included",
        per_video(full.cpu, len(videos) - len(new)),
    )
    bench.figure("Its quota", f"{units} units, for {pages} pages of up to 50 videos")
    bench.at_most("Units a channel beyond 2 a page", (units - 2 * pages) / len(channels), 2, "{:.1f}")
    bench.figure(f"A night: {len(new)} new videos, {lookups} new trend lists", f"{nightly.cpu:.1f} s")
    bench.at_most("Night / backfill", nightly.cpu / full.cpu, 0.2, PERCENT)


def large(bench):
    """One channel of 20,000 videos beside one of 2,000. Transcripts are cut at ten minutes of speech."""
    each = []
    for count in map(bench.corpus.scaled, (2_000, 20_000)):
        _, cost = bench.backfill(list(bench.corpus.long_catalogue(count, channels=1, most_words=1500)))
        bench.figure(f"{count:,} videos", f"{per_video(cost.cpu, count)}, {cost.megabytes:.0f} MB")
        each.append(cost.cpu / count)
    bench.at_most("Time a video, large / small", each[1] / each[0], 1.3)
    bench.at_most("Peak memory", cost.megabytes, 1000, MEGABYTES)


def many(bench):
    """5,000 videos without transcripts from 3,000 channels, beside the same videos as one channel."""
    count, channel_count = map(bench.corpus.scaled, (5_000, 3_000))
    chance = random.Random(0)
    channels = chance.sample(list(by_channel(bench.corpus.videos("catalogue")).values()), channel_count)
    others = [video for theirs in channels for video in theirs[1:]]
    videos = [theirs[0] for theirs in channels] + chance.sample(
        others, min(len(others), count - channel_count)
    )
    _, spread = bench.backfill(videos)
    _, single = bench.backfill([video | {"channel": "One"} for video in videos])
    bench.figure(
        f"{len(videos):,} videos from {channel_count:,} channels", per_video(spread.cpu, len(videos))
    )
    bench.figure("The same as one channel", per_video(single.cpu, len(videos)))
    bench.at_most("Many channels / one", spread.cpu / single.cpu, 2)


def long(bench):
    """A transcript of 120,000 words beside one of 12,000, made of the longest real ones."""
    longest = sorted(bench.corpus.videos("channels"), key=lambda video: -len(video.get("transcript") or ""))
    words = " ".join(video["transcript"] for video in longest[:10]).split()
    costs = []
    for count in (20, *map(bench.corpus.scaled, (12_000, 120_000))):
        video = longest[0] | {"transcript": " ".join(words[:count]), "category": CATEGORY}
        costs.append(min(bench.backfill([video])[1] for _ in range(3)))
        bench.figure(f"{count:,} words, best of 3", f"{costs[-1].cpu:.2f} s, {costs[-1].megabytes:.0f} MB")
    bench.at_most("Long / short", costs[2].cpu / costs[1].cpu, 15)
    bench.at_most("Peak memory", costs[2].megabytes, 500, MEGABYTES)
