from importlib.resources import files

import pytest
from tagtide.schema.errors import BlockedError, PassingError, PermanentError
from tagtide.sources.captions import Captions

from tests.standin import Track
from tests.standin.wire import Reply

PAGES = ("watch", "player", "timedtext")


@pytest.fixture
def video(google):
    line = {"id": "rye", "title": "Rye", "transcript": "rye needs a sour starter"}
    return google.add_video(google.add_channel("Crumb"), line)


@pytest.fixture
def captions(google, video):
    return Captions(google.url)


def test_times_are_kept_and_sounds_dropped(google, video, captions):
    video.tracks = [Track("en", [(0, "[Music]"), (4.5, "it's salt & rye"), (72, "knead [Applause] it")])]
    transcript, language = captions.fetch("rye", "en")
    assert (transcript.text, language) == ("it's salt & rye knead it", "en")
    assert transcript.seconds_at(transcript.text.index("knead")) == 72
    assert [request.endpoint for request in google.requests] == list(PAGES)


@pytest.mark.parametrize(
    ("tracks", "language", "chosen"),
    [
        ("en-auto en", "en", "en"),
        ("en-auto en-GB", "en", "en-GB"),
        ("en-GB en-US", "en-US", "en-US"),
        ("de en-auto", "en-US", "en-auto"),
        ("pt-BR en", "pt", "pt-BR"),
        ("en iw", "he", "iw"),
        ("ar en es es-auto", None, "es"),
        ("en hi-auto", None, "hi-auto"),
        ("ar hi-auto", "en-US", "hi-auto"),
        ("ar en", None, "en"),
        ("ja", "en", "ja"),
    ],
)
def test_the_choice_of_track(video, captions, tracks, language, chosen):
    video.tracks = [
        Track.of(name, name.removesuffix("-auto"), automatic="auto" in name) for name in tracks.split()
    ]
    transcript, code = captions.fetch("rye", language)
    assert (transcript.text, code) == (chosen, chosen.removesuffix("-auto"))


def test_an_empty_manual_track_gives_way_to_the_automatic_one(video, captions):
    video.tracks.append(Track("en", []))
    assert "starter" in captions.fetch("rye", "en")[0].text


@pytest.mark.parametrize(
    "state", [{"tracks": []}, {"tracks": [Track.of("[Music]")]}, {"broadcast": "upcoming"}]
)
def test_no_speech_is_no_error(video, captions, state):
    vars(video).update(state)
    assert captions.fetch("rye", "en") is None


@pytest.mark.parametrize(
    ("state", "error"),
    [
        ({"privacy": "deleted"}, PermanentError),
        ({"privacy": "private"}, PermanentError),
        ({"needs_po_token": True}, PermanentError),
        (
            {"playability": ("LOGIN_REQUIRED", "This video may be inappropriate for some users.")},
            PermanentError,
        ),
        ({"playability": ("UNPLAYABLE", "Join this channel to get access")}, PermanentError),
        ({"playability": ("UNPLAYABLE", None)}, PermanentError),
        ({"playability": ("LOGIN_REQUIRED", "Sign in to confirm you're not a bot")}, BlockedError),
        ({"playability": ("UNPLAYABLE", "This content isn't available, try again later.")}, BlockedError),
    ],
)
def test_refusals_of_the_player(video, captions, state, error):
    vars(video).update(state)
    with pytest.raises(error):
        captions.fetch("rye", "en")


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("fault", ["429", "block"])
def test_a_block_is_reported_and_not_tried_again(google, captions, page, fault):
    google.fail(fault, on=page)
    with pytest.raises(BlockedError):
        captions.fetch("rye", "en")
    assert len(google.seen(page)) == 1


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("fault", ["500", "empty", "garbled", "drop", Reply("{}"), Reply("null")])
def test_a_passing_fault_is_never_taken_for_missing_captions(google, captions, page, fault):
    google.fail(fault, on=page)
    with pytest.raises(PassingError):
        captions.fetch("rye", "en")
    assert captions.fetch("rye", "en")


@pytest.mark.parametrize("page", PAGES)
def test_a_hang_ends_at_the_timeout(google, video, page):
    google.fail("hang", on=page)
    with pytest.raises(PassingError, match="in time"):
        Captions(google.url, timeout=0.2).fetch("rye", "en")


def test_the_consent_page_is_answered(google, captions):
    google.asks_consent = True
    assert captions.fetch("rye", "en")
    assert len(google.seen("watch")) == 2


def test_the_library_s_recorded_replies_are_understood(google, captions):
    assets = files("youtube_transcript_api") / "test/assets"
    recorded = ("youtube.html.static", "youtube.innertube.json.static", "transcript.xml.static")
    for page, name in zip(PAGES, recorded, strict=True):
        google.fail(Reply((assets / name).read_text(encoding="utf-8")), on=page)
    transcript, language = captions.fetch("rye", "en-US")
    assert language == "en"
    assert transcript.seconds == (0, 1.54, 5.7)
