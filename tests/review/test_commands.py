import csv
import io

import pytest

from ..files.samples import csv_text, workbook
from .store import FULL, ODD, RYE, on_both_databases


def test_approve_takes_suggestions_and_own_tags(store):
    done = store.run("approve", RYE, "dark rye", " Roggen  brot ", "HOME BAKING")
    assert done.exit_code == 0
    assert "Already approved or on the video: HOME BAKING" in done.stdout
    assert "38 of 500" in done.stdout
    assert store.decided() == {"dark rye": True, "Roggen brot": True}


@pytest.mark.parametrize(
    ("tag", "cause"),
    [("a, b", "comma"), ("x", "single character"), ("y" * 101, "longer than 100"), ("a\x1b[2J", "control")],
)
def test_an_invalid_tag_is_refused_and_the_others_recorded(store, tag, cause):
    done = store.run("approve", RYE, tag, "caraway")
    assert (done.exit_code, cause in done.stderr, "\x1b" in done.output) == (1, True, False)
    assert store.decided() == {"caraway": True}


def test_approved_tags_take_their_room(store):
    assert store.run("approve", FULL, "spelt", "nine-long").exit_code == 0
    done = store.run("approve", FULL, "ok")
    assert (done.exit_code, "503 of 500" in done.stderr) == (1, True)
    store.run("reject", FULL, "spelt")
    assert store.run("approve", FULL, "ok").exit_code == 0


def test_a_rejected_tag_does_not_return(store, tmp_path):
    store.run("reject", RYE, "Dark Rye")
    assert store.suggested(RYE) == ["pumpernickel", "caraway", "patience"]
    changed = tmp_path / "changed.csv"
    changed.write_text(f"id,title,description\n{RYE},Dark rye,Dark rye. More dark rye with molasses.\n")
    assert store.run("backfill", changed).exit_code == store.run("refresh").exit_code == 0
    assert "dark rye" not in [tag.lower() for tag in store.suggested(RYE)]
    assert store.decided() == {"Dark Rye": False}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["approve"], "Give one of"),
        (["approve", RYE], "Give one of"),
        (["approve", RYE, "rye", "--recommended"], "Give one of"),
        (["approve", RYE, "--recomended"], "No such option"),
        (["approve", "--recomended"], "No such option"),
        (["approve", "missing", "rye"], "No video 'missing'"),
        (["approve", "--recommended"], "--channel"),
        (["approve", "--from", "marked.csv"], "--channel"),
        (["approve", "--from", "missing.csv", "--all"], "cannot be read"),
    ],
)
def test_a_wrong_command_records_nothing(store, arguments, cause):
    done = store.run(*arguments)
    assert (done.exit_code != 0, cause in done.stderr, store.decided()) == (True, True, {})


@on_both_databases
def test_recommended_keeps_to_channel_confidence_and_earlier_decisions(store):
    store.run("reject", ODD, "=sum")
    done = store.run("approve", "--recommended", "--min-confidence", "0.6", "--channel", "Ada bakes")
    assert "Approved 3 tags on 2 videos" in done.stdout
    assert store.decided() == {"=sum": False, "dark rye": True, "pumpernickel": True, "spelt": True}
    assert "Approved 1 tag on 1 video" in store.run("approve", RYE, "--recommended").stdout
    assert "Approved 2 tags on 2 videos" in store.run("approve", "--recommended", "--all").stdout
    assert "No recommended tag" in store.run("approve", "--recommended", "--all").stdout


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("marked.csv", lambda rows: csv_text(rows).encode("utf-8-sig")),
        ("marked.csv", lambda rows: csv_text([["For Ada"], rows[0], *rows[:0:-1]], delimiter=";").encode()),
        ("marked.xlsx", lambda rows: workbook(Review=rows)),
    ],
)
def test_a_marked_up_export_is_read_back(store, tmp_path, name, write):
    header, *rows = csv.reader(
        io.StringIO(store.run("export", "--format", "csv").stdout_bytes.decode("utf-8-sig"))
    )
    marks = {"dark rye": "Yes", "caraway": "no", "'=sum": "✓", "spelt": "?", "scales": "yes"}
    rows = [[*row[:-1], marks.get(row[header.index("tag")], "")] for row in rows]
    (tmp_path / name).write_bytes(write([header, *rows]))

    done = store.run("approve", "--from", tmp_path / name, "--channel", "Ada bakes")

    assert (done.exit_code, store.decided()) == (0, {"dark rye": True, "caraway": False, "=sum": True})
    assert "1 decision about other channels" in done.stdout
    assert "3 needed no change" in store.run("approve", "--from", tmp_path / name, "--all").stdout


def test_bad_rows_are_named_and_the_others_recorded(store, tmp_path):
    rows = [
        ["id", "tag", "decision"],
        [RYE, "caraway", "x"],
        [RYE, "dark rye", "yes"],
        [RYE, "Dark Rye", "no"],
        ["gone", "rye", "yes"],
        [FULL, "a tag that is far too long", "yes"],
        [RYE, "my own", "yes"],
    ]
    (tmp_path / "marked.csv").write_text(csv_text(rows))
    done = store.run("approve", "--from", tmp_path / "marked.csv", "--all")
    assert (done.exit_code, store.decided()) == (1, {"my own": True})
    assert "not among the suggestions: my own" in done.stdout
    causes = ["line 2: the decision 'x'", "line 4: 'Dark Rye' is both", "line 5: No video", "line 6: 'a tag"]
    assert [cause for cause in causes if cause not in done.stderr] == []


def test_an_unmarked_export_is_an_error(store, tmp_path):
    (tmp_path / "export.csv").write_bytes(store.run("export", "--format", "csv").stdout_bytes)
    done = store.run("approve", "--from", tmp_path / "export.csv", "--all")
    assert (done.exit_code, "has no decisions" in done.stderr) == (1, True)


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_an_export_reads_back_as_the_same_videos(store, tmp_path, form):
    before = store.run("export", "--format", form).stdout_bytes
    (tmp_path / f"export.{form}").write_bytes(before)
    assert store.run("backfill", tmp_path / f"export.{form}").exit_code == 0
    assert store.run("export", "--format", form).stdout_bytes == before
