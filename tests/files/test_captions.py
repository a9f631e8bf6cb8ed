import json

import pytest
from tagtide.schema.errors import InputError
from tagtide.schema.transcript import Transcript
from tagtide.sources.files import LooseCaptions, Skipped, read_videos
from tagtide.sources.files.captions import timed_transcript

from .samples import json3, rolling_vtt, sbv, srt, vtt

LINES = ("Mix the rye flour", "42", "and wait")
SPOKEN = Transcript("Mix the rye flour 42 and wait", (0, 18, 21), (0, 2, 4))
ID = "aB3dEfGh1jk"
SAVED_AS = {
    "a.vtt": vtt(*LINES),
    "a.srt": srt(*LINES),
    "a.sbv": sbv(*LINES),
    "a.json3": json3(*LINES),
    "json3.json": json3(*LINES),
    "snippets.json": json.dumps([{"text": s, "start": 2 * i} for i, s in enumerate(LINES)]),
    "rolling.vtt": rolling_vtt(*LINES),
    "rolling.srt": srt(LINES[0], f"{LINES[0]}\n{LINES[1]}", f"{LINES[1]}\n{LINES[2]}"),
    "renamed.txt": srt(*LINES),
    "windows.srt": srt(*LINES).replace("\n", "\r\n").encode("utf-16"),
    "no-gaps.srt": srt(*LINES).replace("\n\n", "\n"),
    "padded.srt": srt(*LINES).replace("\n", "  \n"),
    "double-spaced.srt": srt(*LINES).replace("\n", "\r\r\n"),
    "styled.srt": srt("{\\an8}<i>Mix</i> the&nbsp;rye [Music] flour", *LINES[1:]),
    "noted.vtt": vtt("<v Ada>Mix the rye flour", *LINES[1:]).replace(
        "\n\n", "\n\nNOTE draft\n\ncue-name\n", 2
    ),
    "copied.txt": "0:00\nMix the rye flour\n0:02\n42\n0:04\nand wait\n",
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_format_gives_the_same_speech_and_times(save, name):
    assert [item.transcript for item in read_videos(save(name, SAVED_AS[name]))] == [SPOKEN]


@pytest.mark.parametrize("write", [srt, rolling_vtt])
def test_a_line_that_is_said_twice_counts_twice(save, write):
    (captions,) = read_videos(save("song.vtt", write("la la", "la la", "the end")))
    assert captions.transcript.text == "la la la la the end"


@pytest.mark.parametrize(
    ("name", "video_id", "language"),
    [
        (f"Rye bread [{ID}].en-GB.vtt", ID, "en-GB"),
        (f"Rye bread-{ID}.de-orig.vtt", ID, "de"),
        (f"{ID}.srt", ID, None),
        ("bread-intro.srt", None, None),
        ("Programming.fr.srt", None, "fr"),
        ("Learn Node.js.srt", None, None),
    ],
)
def test_what_the_name_says(save, name, video_id, language):
    (captions,) = read_videos(save(name, vtt("words")))
    assert (captions.video_id, captions.language) == (video_id, language)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.vtt", "WEBVTT\n", "no speech"),
        ("a.vtt", "<html>Too many requests</html>", "no caption timings"),
        ("a.json3", '{"events": 3}', "json3"),
        ("a.srt", srt("café").encode("cp1252"), "UTF-8"),
    ],
)
def test_unusable_captions_name_the_cause(save, name, content, cause):
    with pytest.raises(InputError, match=cause):
        list(read_videos(save(name, content)))


def info(**fields):
    tracks = {"subtitles": {}, "automatic_captions": {}}
    return json.dumps({"_type": "video", "id": ID, "title": "Rye", **tracks, **fields})


def test_a_yt_dlp_folder(save, tmp_path):
    save(
        f"Ada/2024/Rye [{ID}].info.json",
        info(categories=["Education"], upload_date="20240131", channel="Ada"),
    )
    save(f"subtitles/Rye [{ID}].en.vtt", rolling_vtt(*LINES))
    save("Ada/Oats v1.2.info.json", info(id="oats"))
    save("Ada/Oats v1.2.en.srt", srt("oats"))
    save("Ada/Oats v1.2.live_chat.json", '{"replayChatItemAction": {}}')
    save("Ada/Oats v1.2.mp4", b"\0\0")
    save("Ada/._Oats v1.2.info.json", b"\0\5")
    save("Ada/Ada - Videos [UC1].info.json", json.dumps({"_type": "playlist", "id": "UC1", "title": "Ada"}))
    save("Ada/broken.info.json", '{"id": ')
    save("Ada/Draft.srt", srt("not yet uploaded"))
    save("cookies.txt", "# Netscape HTTP Cookie File\n")
    save("settings.json", '{"theme": "dark"}')
    save("comments.csv", f"Comment ID,Channel ID,Video ID,Comment Text\n1,UCfan,{ID},Nice\n")

    items = list(read_videos(tmp_path))

    oats, rye, draft = (item for item in items if not isinstance(item, Skipped))
    assert (rye.id, rye.channel, rye.category, rye.published_at.day, rye.transcript) == (
        ID,
        "Ada",
        27,
        31,
        SPOKEN,
    )
    assert (oats.id, oats.transcript.text) == ("oats", "oats")
    assert (type(draft), draft.name, draft.video_id) == (LooseCaptions, "Draft", None)
    skipped = {
        item.place.rpartition("/")[2].split(",")[0]: item.is_error for item in items if type(item) is Skipped
    }
    assert skipped == {
        "Ada - Videos [UC1].info.json": False,
        "broken.info.json": True,
        "comments.csv": False,
        "cookies.txt": False,
        "settings.json": False,
    }


@pytest.mark.parametrize(
    ("fields", "labels", "chosen"),
    [
        ({"language": "de", "subtitles": {"en": []}}, ["en", "de"], "de"),
        ({"language": "en", "subtitles": {"en-GB": []}}, ["en", "en-orig", "en-GB"], "en-GB"),
        ({"automatic_captions": {"fr-orig": [], "en": []}}, ["en", "fr"], "fr"),
        ({"language": "hi", "subtitles": {"en": []}}, ["en", "de"], "en"),
        ({"subtitles": {"ar": [], "en": []}}, ["ar", "en"], "en"),
        ({"language": "de"}, ["en"], None),
    ],
)
def test_the_spoken_language_comes_first_and_then_manual_captions(save, fields, labels, chosen):
    for label in labels:
        save(f"Rye.{label}.vtt", vtt(label))
    *notes, video = read_videos(save("Rye.info.json", info(**fields)))
    assert (video.transcript and video.transcript.text) == chosen
    assert ["machine translation" in note.reason for note in notes] == ([] if chosen else [True])


def test_captions_complete_a_table_in_the_same_folder(save, tmp_path):
    save("videos.csv", "id,title\nepisode 1,Rye\n")
    save("episode 1.txt", "Mix the flour.")
    assert [video.transcript.text for video in read_videos(tmp_path)] == ["Mix the flour."]


def test_the_real_samples(shared):
    def speech(name):
        return next(read_videos(shared / "samples/captions" / name)).transcript

    assert speech("captions.vtt") == speech("captions.srt") == speech("captions.sbv")
    assert "second step is put it on a USB thumb drive and the third step" in speech("rolling.en.vtt").text
    assert speech("transcript.en.json3").seconds[0] == 62.72


def test_captions_in_memory():
    assert timed_transcript(SAVED_AS["a.srt"].replace("\n", "\r\n")) == SPOKEN
    assert timed_transcript("<html></html>") is None


def test_text_that_starts_with_many_links_is_read(save):
    (captions,) = read_videos(save("a.txt", "http://" * 60 + "a then speech"))
    assert captions.transcript.text.endswith("then speech")
