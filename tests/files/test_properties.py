import contextlib
import json
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from tagtide.ranking.tag_rules import TAG_BUDGET, budget_used, fitting, tag_identity, tag_problem
from tagtide.schema.errors import InputError
from tagtide.sources.files import read_videos
from tagtide.sources.files.json_values import JsonValues
from tagtide.sources.files.spreadsheet import as_text, from_text, join_tags, split_tags
from tagtide.sources.files.text import lines_of
from tagtide.sources.files.trends import read_trends

from .samples import csv_text, json3, json_lines, rolling_vtt, srt

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
awkward = st.text("ab é語🥖'\"=+-@,;|[]\t\n\\", max_size=12)
phrases = awkward.map(str.strip).filter(bool)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | awkward | st.just("\0\ud800"),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["text", "start", "id"]), inner)
    ),
    max_leaves=5,
)
FIELDS = [
    "id",
    "title",
    "tags",
    "transcript",
    "category",
    "published_at",
    "language",
    "snippet",
    "kind",
    "_type",
]


def read(name, content, reader=read_videos):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(reader(path))


def pieces(text, size):
    return iter([text[start : start + size] for start in range(0, len(text), size)])


@seeded
@given(awkward)
def test_a_guarded_cell_is_no_formula_and_reads_back(cell):
    assert not as_text(cell).lstrip().startswith(tuple("=+-@"))
    assert from_text(as_text(cell)) == cell


@seeded
@given(st.lists(phrases))
def test_joined_tags_read_back(tags):
    assert split_tags(join_tags(tags)) == tags


@seeded
@given(
    st.lists(phrases, min_size=1, max_size=5), st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-16"])
)
def test_titles_survive_any_separator(titles, delimiter, encoding):
    rows = [["id", "title"], *([number, as_text(title)] for number, title in enumerate(titles))]
    videos = read("v.csv", csv_text(rows, delimiter=delimiter).encode(encoding))
    assert [video.title for video in videos] == titles


@seeded
@given(
    st.lists(st.dictionaries(awkward, awkward | st.integers())),
    st.integers(1, 40),
    st.sampled_from([None, 1]),
)
def test_json_does_not_depend_on_where_chunks_end(values, size, indent):
    for text in (json.dumps(values, indent=indent), json_lines(values)):
        assert [value for _, value in JsonValues(Path("v"), pieces(text, size))] == values


@seeded
@given(st.text("ab\n\u2028"), st.integers(1, 9))
def test_lines_do_not_depend_on_where_chunks_end(text, size):
    lines = list(lines_of(Path("v"), pieces(text, size)))
    assert "".join(lines) == text
    assert [line.count("\n") for line in lines[:-1]] == [1] * (len(lines) - 1)


@seeded
@given(st.lists(st.sampled_from(["rye", "rye bread", "oats and more oats", "7"]), min_size=2, max_size=12))
def test_rolling_captions_give_each_line_once(lines):
    assert read("a.vtt", rolling_vtt(*lines))[0].transcript.text == " ".join(lines)


@seeded
@given(st.integers(0, 10**6), st.sampled_from([",", ".", " ", "\u202f", ""]), st.sampled_from(["+", "", "-"]))
def test_percentages_in_any_locale(number, separator, sign):
    written = sign + f"{number:,}%".replace(",", separator)
    (trend,) = read("t.csv", csv_text([["RISING"], ["rye", written]]), read_trends)
    assert trend.growth == (-number if sign == "-" else number)


@seeded
@given(st.dictionaries(st.sampled_from(FIELDS), json_values))
def test_any_json_gives_storable_videos_or_a_reason(fields):
    items = read("v.jsonl", json_lines([{"id": "a", **fields}]))
    assert items
    assert not any("\\x00" in repr(item) or "\\ud800" in repr(item) for item in items if hasattr(item, "id"))


DAMAGEABLE = {
    "v.jsonl": json_lines([{"id": "a", "title": "Rye", "tags": ["rye"], "published_at": "1/13/24"}] * 2),
    "v.csv": 'id,title,tags,date\na,"Rye, dark","[\'rye\']",2024-01-31\n',
    "a.srt": srt("one", "two"),
    "a.json3": json3("one", "two"),
    "t.csv": 'TOP\nrye,100\n\nRISING\noats,"+1,200%"\n',
}


@settings(seeded, max_examples=500)
@given(st.sampled_from(list(DAMAGEABLE)), st.integers(0, 99), st.integers(0, 6), st.binary(max_size=3))
def test_a_damaged_file_gives_a_result_or_an_input_error(name, percent, cut, inserted):
    content = DAMAGEABLE[name].encode()
    start = len(content) * percent // 100
    with contextlib.suppress(InputError):
        damaged = content[:start] + inserted + content[start + cut :]
        assert read(name, damaged, read_trends if name == "t.csv" else read_videos)


tag_lists = st.lists(st.text("aB é🥖,", max_size=60), max_size=30)


@seeded
@given(tag_lists, tag_lists)
def test_what_fits_is_valid_new_and_within_the_budget(present, wanted):
    present = fitting([], present)
    added = fitting(present, wanted)
    tags = present + added
    typed = ",".join(f'"{tag}"' if " " in tag else tag for tag in tags)
    assert budget_used(tags) == len(typed.encode("utf-16-le")) // 2 <= TAG_BUDGET
    assert len(set(map(tag_identity, tags))) == len(tags)
    assert not any(map(tag_problem, added))
    assert fitting(tags, wanted) == []
