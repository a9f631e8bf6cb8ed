"""Files past a limit are refused, and the longest real ones read, by a process with little memory."""

import gzip
import io
import json
import random
import subprocess
import sys
import zipfile

import pytest

from .samples import json3, json_lines, rolling_vtt, workbook

READ_UNDER_A_CAP = """
import resource, sys
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_DATA, (600 * 2**20, 600 * 2**20))
from tagtide.schema.errors import InputError
from tagtide.sources.files import Skipped, read_videos
try:
    for item in read_videos(sys.argv[1]):
        print(item.reason if isinstance(item, Skipped) else len(item.transcript.text.split()))
except InputError as error:
    print(error)
"""
MEGABYTE = 2**20


def bomb(start, filler):
    return gzip.compress(start) + gzip.compress(filler * (MEGABYTE // len(filler))) * 500


def workbook_with(part, content):
    source, out = zipfile.ZipFile(io.BytesIO(workbook(A=[["id", "title"]]))), io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, content if name == part else source.read(name))
        # Noise keeps the packing ratio ordinary.
        archive.writestr("noise", random.Random(0).randbytes(120_000))
    return out.getvalue()


SHEET = "xl/worksheets/sheet1.xml"
PAST_A_LIMIT = {
    "spaces.jsonl.gz": (lambda: bomb(b"", b" "), "once unpacked"),
    "empty-lines.csv.gz": (lambda: bomb(b"id,title\n", b"\n"), "2,000,000 rows"),
    "speech.vtt.gz": (lambda: bomb(b"WEBVTT\n", b"la "), "32,000,000 characters"),
    "junk.jsonl.gz": (lambda: bomb(b"", b"{}\n"), "1,000 bad records"),
    "long-line.jsonl": (lambda: '{"id": "🥖' + "a" * 40 * MEGABYTE, "32,000,000 characters"),
    "long-line.csv": (lambda: "id,title\n" + "a" * 40 * MEGABYTE, "32,000,000 characters"),
    "open-quote.csv": (lambda: 'id,title\na,"' + ("a" * 99 + "\n") * 400_000, "32,000,000 characters"),
    "wide.csv": (lambda: "id,title\n" + "ab," * 9_000_000, "2,000,000 cells"),
    "many-values.json": (lambda: '{"tags": [' + "{}," * 9_000_000, "2,000,000 values"),
    "deep.jsonl": (lambda: '{"id": "a", "x": ' + "[" * 65 + "]" * 65 + "}", "64 levels"),
    "deeper.json": (lambda: "[" * 500_000, "64 levels"),
    "transcript.jsonl": (lambda: json_lines([{"id": "a", "transcript": "la " * 2_000_000}]), "5,000,000"),
    "transcript.txt": (lambda: "la " * 2_000_000, "5,000,000"),
    "one-cue.srt": (lambda: "1\n00:00:00,000 --> 00:00:01,000\n" + "la " * 10_000_000, "5,000,000"),
    "lines.srt": (lambda: "a\n" * 9_000_000, "500,000 lines"),
    "unpacks.xlsx": (lambda: workbook_with(SHEET, b" " * 60 * MEGABYTE), "once unpacked"),
    "wide.xlsx": (lambda: workbook_with(SHEET, b"<row>" + b"<c/>" * 5_000_000), "too many cells"),
}


def read_under_a_cap(path):
    command = [sys.executable, "-c", READ_UNDER_A_CAP, path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    path.unlink()
    assert done.stderr == ""
    return done.stdout


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(save, name):
    make, limit = PAST_A_LIMIT[name]
    assert limit in read_under_a_cap(save(name, make()))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("stream.vtt", rolling_vtt),
        ("stream.json3", json3),
        ("stream.csv", lambda *lines: "id,transcript\na," + " ".join(lines)),
        ("stream.jsonl", lambda *lines: json.dumps({"id": "a", "transcript": " ".join(lines)})),
    ],
)
def test_a_24_hour_stream_is_within_the_limits(save, name, write):
    lines = [f"we knead loaf {number} and let it rest" for number in range(30_000)]
    assert read_under_a_cap(save(name, write(*lines))) == "240000\n"
