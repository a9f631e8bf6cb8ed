import gzip
import json
from datetime import UTC, date, datetime

import pytest
from tagtide.schema.errors import InputError
from tagtide.schema.records import VideoFacts
from tagtide.sources.files import Skipped, file_stem, read_videos

from .samples import csv_text, json_lines, workbook

HEADER = ["id", "title", "category", "published_at", "tags"]
ROWS = [
    ["a", 'Crème, "easy"; way', "26", "2024-01-31", "crème, C++"],
    ["-b", "1917", "1", "2024-02-03", "rye"],
]
OBJECTS = [dict(zip(HEADER, [*row[:4], row[4].split(", ")], strict=True)) for row in ROWS]
CSV = csv_text([HEADER, *ROWS], lineterminator="\n")


def day(*parts):
    return datetime(*parts, tzinfo=UTC)


EXPECTED = [
    VideoFacts(id="a", title=ROWS[0][1], category=26, published_at=day(2024, 1, 31), tags=("crème", "C++")),
    VideoFacts(id="-b", title="1917", category=1, published_at=day(2024, 2, 3), tags=("rye",)),
]
TYPED_ROWS = [
    ["a", ROWS[0][1], 26, date(2024, 1, 31), "crème|C++"],
    ["-b", 1917, 1.0, date(2024, 2, 3), "rye"],
]
SAVED_AS = {
    "clean.jsonl": json_lines(OBJECTS),
    "packed.jsonl.gz": gzip.compress(json_lines(OBJECTS).encode()),
    "lines.json": json_lines(OBJECTS),
    "no-extension": json_lines(OBJECTS),
    "pasted.jsonl": "```json\n// ours\n\n" + json_lines(OBJECTS) + "```",
    "array.json": json.dumps(OBJECTS, indent=2),
    "one-after-another.json": "".join(json.dumps(video, indent=2) for video in OBJECTS),
    "wrapped.json": json.dumps({"count": 2, "videos": OBJECTS}),
    "keyed.json": json.dumps({v["id"]: {k: v[k] for k in HEADER[1:]} for v in OBJECTS}),
    "powershell.jsonl": json_lines(OBJECTS).replace("\n", "\r\n").encode("utf-16"),
    "clean.csv": CSV,
    "UPPER.CSV.GZ": gzip.compress(CSV.encode()),
    "excel.csv": "\ufeffsep=;\r\n" + csv_text([HEADER, *ROWS], delimiter=";"),
    "old-mac.csv": CSV.replace("\n", "\r"),
    "unicode-text.txt": csv_text([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "titled.tsv": csv_text([["My videos, 2024"], [], HEADER, ROWS[0], [""] * 5, ROWS[1]], delimiter="\t"),
    "renamed.csv": csv_text(
        [["Video ID", " TITLE", "snippet.categoryId", "Publish date", "Keywords"], *ROWS]
    ),
    "joined.csv": csv_text([HEADER, ROWS[0], HEADER, ROWS[1]]),
    "typed.xlsx": workbook(Notes=[["Read me"]], Videos=[["My videos"], [], HEADER, *TYPED_ROWS]),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_same_videos(save, name):
    assert list(read_videos(save(name, SAVED_AS[name]))) == EXPECTED


@pytest.fixture
def read_one(save):
    return lambda **fields: list(
        read_videos(save("v.jsonl", json_lines([{"id": "a", "title": "T", **fields}])))
    )


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2006-06", day(2006, 6, 1)),
        ("2006", day(2006, 1, 1)),
        ("20240203", day(2024, 2, 3)),
        ("2024/02/03", day(2024, 2, 3)),
        ("Feb 3, 2024", day(2024, 2, 3)),
        ("3-Feb-24", day(2024, 2, 3)),
        ("03.02.2024", day(2024, 2, 3)),
        ("2/13/2024 1:30 PM", day(2024, 2, 13, 13, 30)),
        ("2024-02-03 01:00:00+02:00", day(2024, 2, 2, 23)),
        (1706918400, day(2024, 2, 3)),
        (1706918400000, day(2024, 2, 3)),
        (45325, day(2024, 2, 3)),
    ],
)
def test_dates(read_one, written, meant):
    assert [video.published_at for video in read_one(published_at=written)] == [meant]


@pytest.mark.parametrize(
    ("later", "meant"), [("25/12/2024", day(2024, 2, 1)), ("12/25/2024", day(2024, 1, 2))]
)
def test_a_later_row_settles_the_order_of_day_and_month(save, later, meant):
    first, _ = read_videos(save("v.csv", f"id,title,date\na,A,01/02/2024\nb,B,{later}\n"))
    assert first.published_at == meant


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("published_at", "01/02/2024", "day or the month first"),
        ("published_at", "Tuesday", "not a date"),
        ("category", "Knitting", "not one of YouTube's"),
        ("language", "Elvish", "not a language code"),
    ],
)
def test_an_unusable_value_is_named_and_the_video_kept(read_one, field, value, cause):
    video, note = read_one(**{field: value})
    assert video == VideoFacts(id="a", title="T")
    assert (value in note.reason, cause in note.reason, note.is_error) == (True, True, False)


@pytest.mark.parametrize(
    ("written", "meant"), [("zxx", None), ("PT_br", "pt-BR"), ("zh-hant", "zh-Hant"), ("German", "de")]
)
def test_languages(read_one, written, meant):
    assert [video.language for video in read_one(language=written)] == [meant]


@pytest.mark.parametrize(
    "written",
    ["a b, cd", "a b|cd", '"a b"|"cd"', "a b; cd;", "['a b', 'cd']", '["a b","cd"]', ["a\xa0b", "cd", ""]],
)
def test_tag_lists(read_one, written):
    assert read_one(tags=written)[0].tags == ("a b", "cd")


def test_a_channel_name_has_one_spelling(read_one):
    assert read_one(channel=" Cafe\u0301\xa0 Ada")[0].channel == "Café Ada"


def test_an_empty_value_says_nothing(read_one):
    assert read_one(description="", tags="", transcript=None, category=float("nan")) == read_one()


def test_text_that_postgres_refuses_is_dropped(read_one):
    (video,) = read_one(title="a\0b \ud83e", tags=["x\0y"], transcript="\udc80hello")
    assert (video.title, video.tags, video.transcript.text) == ("ab", ("xy",), "hello")


def test_a_transcript_of_snippets_keeps_its_times(read_one):
    (video,) = read_one(transcript=[{"text": "one", "start": 1}, {"text": "two", "start": 4.5}])
    assert (video.transcript.text, video.transcript.seconds) == ("one two", (1, 4.5))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": "x", "title": "cut', "not valid JSON"),
        (b'{"id": "x", "title":', "not valid JSON"),
        (b"plain words", "not valid JSON"),
        (b"17", "not a JSON object"),
        (b'{"title": "x"}', 'no "id"'),
        (b'{"id": "x", "title": {"en": "x"}}', '"title" is not text'),
        (b'{"id": "x", "title": "caf\xe9"}', "not UTF-8"),
    ],
)
def test_a_bad_line_is_an_error_and_the_others_pass(save, line, cause):
    first, second = json_lines(OBJECTS).encode().splitlines()
    before, bad, after = read_videos(save("v.jsonl", b"\n".join([first, line, second])))
    assert [before, after] == EXPECTED
    assert (bad.place.endswith("v.jsonl, line 2"), cause in bad.reason, bad.is_error) == (True, True, True)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"x,Salt, pepper", "more cells"),
        (b'x,"Salt\ny,Lost', "quotation mark"),
        (b"#NAME?,Salt", "formula"),
        (b"x,caf\xe9", "not UTF-8"),
    ],
)
def test_a_bad_row_is_an_error(save, row, cause):
    video, bad = read_videos(save("v.csv", b"id,title\na,A\n" + row))
    assert (video.id, bad.place[-6:], cause in bad.reason, bad.is_error) == ("a", "line 3", True, True)


def test_a_cut_array_is_an_error(save):
    *videos, bad = read_videos(save("v.json", json.dumps(OBJECTS)[:-1]))
    assert (videos, bad.is_error) == (EXPECTED, True)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("v.jsonl", "", "lists no videos"),
        ("v.csv", "name,views\nx,1\n", "no header row"),
        ("v.pdf", "%PDF-1.7", "not a kind of file"),
        ("v.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as plain xlsx"),
        ("v.xlsx", SAVED_AS["typed.xlsx"][:900], "damaged workbook"),
        ("v.jsonl.gz", SAVED_AS["packed.jsonl.gz"][:-12], "incomplete gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_names_the_cause(save, name, content, cause):
    with pytest.raises(InputError, match=cause):
        list(read_videos(save(name, content)))


def test_takeout_and_studio(save):
    takeout = (
        "Video ID,Video Category,Video Title (Original),Video Description (Original),Tag 1,Tag 2,Tag 3\n"
    )
    assert list(read_videos(save("videos.csv", takeout + "a,Howto,Rye,Dense,rye,,bread\n"))) == [
        VideoFacts(id="a", title="Rye", description="Dense", category=26, tags=("rye", "bread"))
    ]
    studio = 'Content,Video title,Video publish time,Views\nTotal,,,9\na,Total,"Dec 1, 2023",9\n'
    assert list(read_videos(save("Table data.csv", studio + "Showing top 500 results\n"))) == [
        VideoFacts(id="a", title="Total", published_at=day(2023, 12, 1))
    ]


def test_a_link_gives_the_id(save):
    (video,) = read_videos(save("v.csv", "URL,Title\nhttps://youtu.be/aB3dEfGh1jk?t=4,Rye\n"))
    assert video.id == "aB3dEfGh1jk"


def test_data_api_replies(save):
    video = {
        "kind": "youtube#video",
        "id": "a",
        "snippet": {"title": "A", "categoryId": "27", "tags": ["rye"]},
    }
    listed = {
        "title": "B",
        "channelId": "curator",
        "videoOwnerChannelId": "owner",
        "resourceId": {"videoId": "b"},
    }
    hidden = {"title": "Private video", "resourceId": {"videoId": "c"}}
    found = {
        "id": {"kind": "youtube#video", "videoId": "d"},
        "snippet": {"title": "D&amp;D", "description": "…"},
    }
    pages = [{"items": [video, found]}, {"items": [{"id": "x", "snippet": s} for s in (listed, hidden)]}]
    *videos, skipped = read_videos(save("pages.json", json.dumps(pages)))
    assert videos == [
        VideoFacts(id="a", title="A", category=27, tags=("rye",)),
        VideoFacts(id="d", title="D&D"),
        VideoFacts(id="b", title="B", channel_id="owner"),
    ]
    assert (skipped.reason, skipped.is_error) == ("it is a private or deleted video", False)


def test_our_exports_give_each_video_once_and_no_suggestion_as_a_tag(save):
    expected = [VideoFacts(id="-a", title="=Rye", tags=("rye", "loaf"))]
    line = {
        "id": "-a",
        "title": "=Rye",
        "tags": ["rye", "loaf"],
        "suggestions": [{"tag": "new"}],
        "trends": [],
    }
    rows = [["id", "title", "tags", "tag", "decision"], *(["'-a", "'=Rye", "rye, loaf", t, ""] for t in "xy")]
    assert list(read_videos(save("e.jsonl", json_lines([line])))) == expected
    assert list(read_videos(save("e.csv", csv_text(rows)))) == expected


def test_file_stem(tmp_path):
    assert [file_stem(tmp_path / name) for name in ("my.videos.jsonl.gz", "a.csv")] == ["my.videos", "a"]


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("data/channels.jsonl.gz", 1143),
        ("data/titles.jsonl.gz", 3594),
        ("data/catalogue.jsonl.gz", 47680),
        ("samples/exports/studio-table-data.csv", 102),
        ("samples/exports/takeout-videos.csv", 1),
        ("samples/youtube-api/videos_chart_paged_1.json", 5),
        ("samples/youtube-api/playlist_items_paged_1.json", 10),
    ],
)
def test_real_files(shared, name, count):
    items = list(read_videos(shared / name))
    assert [item for item in items if isinstance(item, Skipped)] == []
    assert len({video.id for video in items if video.title}) == count
