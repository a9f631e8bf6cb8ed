import logging
import traceback
from datetime import UTC, datetime

import pytest
from tagtide.schema.errors import (
    CredentialsError,
    NotFoundError,
    PassingError,
    PermanentError,
    QuotaExhaustedError,
    ServiceError,
)
from tagtide.schema.records import VideoFacts
from tagtide.sources.references import Reference, parse_reference
from tagtide.sources.youtube import ChannelFacts, YouTube

from tests.standin import PASSING_FAULTS, StandIn, video_id
from tests.standin.wire import Reply, api_error, as_html

RYE = video_id("rye")


@pytest.fixture
def channel(google):
    rye = {
        "id": RYE,
        "title": "Rye",
        "tags": ["rye"],
        "category": 26,
        "language": "en-GB",
        "description": "Dark",
    }
    return google.add_channel("Crumb", [rye], username="crumb2009", country="GB")


@pytest.fixture
def youtube(google):
    return YouTube(google.api_key, google.url)


def test_every_kind_of_reference_finds_the_channel(google, channel, youtube):
    google.playlists["PLbread0123456789"] = (channel.id, [RYE])
    expected = ChannelFacts(channel.id, "Crumb", "@crumb", channel.uploads, "GB", None)
    for text in ("@Crumb", channel.id, "youtube.com/user/crumb2009", "PLbread0123456789", RYE):
        assert youtube.channel(parse_reference(text)) == expected


@pytest.mark.parametrize("kind", ["handle", "channel", "user", "playlist", "video"])
def test_a_miss_names_what_was_asked_for(channel, youtube, kind):
    with pytest.raises(NotFoundError, match="nobody"):
        youtube.channel(Reference(kind, "nobody"))


def test_a_channel_costs_two_units_for_fifty_videos_each_paid_before_it_is_sent(google):
    channel = google.add_channel("Big", [{"id": video_id(n), "title": f"Part {n}"} for n in range(120)])
    paid = []
    youtube = YouTube(google.api_key, google.url, lambda units: paid.append((units, len(google.requests))))
    found, token = [], None
    while True:
        ids, token = youtube.playlist_page(channel.uploads, token)
        found += youtube.videos(ids)
        if not token:
            break
    assert {video.id for video in found} == set(google.videos)
    assert paid == [(1, sent) for sent in range(6)]
    assert google.units == 6


def test_nothing_is_sent_when_the_ledger_refuses(google):
    def spend(units):
        raise QuotaExhaustedError("spent")

    with pytest.raises(QuotaExhaustedError):
        YouTube(google.api_key, google.url, spend).videos([RYE])
    assert not google.requests


def test_a_video_is_read_whole(channel, youtube):
    assert youtube.videos([RYE]) == [
        VideoFacts(
            id=RYE,
            title="Rye",
            description="Dark",
            channel_id=channel.id,
            channel="Crumb",
            category=26,
            published_at=datetime(2026, 1, 1, tzinfo=UTC),
            language="en-GB",
            tags=("rye",),
            broadcast="none",
        )
    ]


def test_private_deleted_live_and_bare_videos(google, youtube):
    states = [
        {"privacy": "private"},
        {"privacy": "deleted"},
        {"broadcast": "live"},
        {"broadcast": "upcoming"},
    ]
    lines = [{"id": f"v{n}", "title": "T", "language": "zxx"} | state for n, state in enumerate(states)]
    ids, _ = youtube.playlist_page(google.add_channel("Mixed", lines).uploads)
    assert len(ids) == 4
    found = {video.id: (video.broadcast, video.tags, video.language) for video in youtube.videos(ids)}
    assert found == {"v2": ("live", (), None), "v3": ("upcoming", (), None)}


def test_an_empty_channel_is_no_error_but_a_missing_playlist_is(google, youtube):
    assert youtube.playlist_page(google.add_channel("New").uploads) == ([], None)
    with pytest.raises(NotFoundError, match="PLgone"):
        youtube.playlist_page("PLgone")


@pytest.mark.parametrize(
    ("reply", "error", "words"),
    [
        (api_error(403, "quotaExceeded"), QuotaExhaustedError, "midnight Pacific"),
        (api_error(403, "dailyLimitExceeded"), QuotaExhaustedError, "quota"),
        (api_error(429, "rateLimitExceeded", "Over 'Queries per day'"), QuotaExhaustedError, "quota"),
        (api_error(403, "rateLimitExceeded"), PassingError, "fewer requests"),
        (api_error(403, "userRateLimitExceeded"), PassingError, "fewer requests"),
        (api_error(400, "keyInvalid"), CredentialsError, "TAGTIDE_YOUTUBE_API_KEY"),
        (api_error(400, "badRequest", detail="API_KEY_INVALID"), CredentialsError, "TAGTIDE_YOUTUBE_API_KEY"),
        (api_error(403, "forbidden", detail="API_KEY_IP_ADDRESS_BLOCKED"), CredentialsError, "restrictions"),
        (api_error(403, "accessNotConfigured"), CredentialsError, "not enabled"),
        (api_error(403, "forbidden"), PermanentError, "forbids"),
        (api_error(404, "videoNotFound"), NotFoundError, "videoNotFound"),
        (api_error(400, "invalidTags"), PermanentError, "tags"),
        (api_error(400, "invalidPageToken"), PermanentError, "page"),
        (api_error(400, "somethingNew"), PermanentError, "somethingNew"),
        (as_html("Not found", 404), PassingError, "proxy"),
        (as_html("Sign in to the hotel's network"), PassingError, "unreadable"),
        (Reply("{}"), PassingError, "unreadable"),
        (Reply("[]"), PassingError, "unreadable"),
        (Reply(status=204), PassingError, "unreadable"),
    ],
)
def test_each_refusal_has_its_error(google, youtube, reply, error, words):
    google.fail(reply)
    with pytest.raises(error, match=words) as raised:
        youtube.videos([RYE])
    assert raised.type is error


@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_a_passing_fault_costs_one_request_and_the_client_recovers(google, channel, youtube, fault):
    google.hang_seconds = 0.1
    google.fail(fault)
    with pytest.raises(PassingError):
        youtube.videos([RYE])
    assert len(google.requests) == 1
    assert youtube.videos([RYE])


def test_a_hang_ends_at_the_timeout(google):
    google.fail("hang")
    with pytest.raises(PassingError, match="in time"):
        YouTube(google.api_key, google.url, timeout=0.2).videos([RYE])


def test_the_key_does_not_follow_a_redirect(google, youtube):
    with StandIn() as elsewhere:
        google.fail(Reply(status=302, headers={"Location": f"{elsewhere.url}/youtube/v3/videos"}))
        with pytest.raises(PassingError):
            youtube.videos([RYE])
        assert not elsewhere.requests


@pytest.mark.parametrize("fault", [None, "500", "drop", "garbled", "quota"])
@pytest.mark.parametrize("ending", ["", "\nsecond line", "”"])
def test_the_key_is_in_no_url_log_or_traceback(google, caplog, fault, ending):
    key = "AIza" + "WrongKey"
    caplog.set_level(logging.DEBUG)
    if fault:
        google.fail(fault)
    with pytest.raises(ServiceError) as raised:
        YouTube(key + ending, google.url).videos([RYE])
    shown = "".join(traceback.format_exception(raised.value)) + caplog.text
    assert key not in shown + "".join(request.url for request in google.requests)


@pytest.mark.parametrize("key", [None, "", "  "])
def test_a_missing_key_names_the_setting(key):
    with pytest.raises(CredentialsError, match="TAGTIDE_YOUTUBE_API_KEY"):
        YouTube(key)


def test_recorded_replies_are_understood(google, youtube, shared):
    def replay(name, status=200):
        google.fail(Reply((shared / "samples/youtube-api" / name).read_text(), status))

    replay("channels.json")
    assert youtube.channel(Reference("handle", "@any")).handle == "@googledevelopers"
    replay("videos_info_multi.json")
    first, _ = youtube.videos(["any"])
    assert (first.category, first.language, first.published_at.year, len(first.tags)) == (28, "en", 2019, 20)
    replay("error_quota_exceeded.json", 403)
    with pytest.raises(QuotaExhaustedError):
        youtube.videos(["any"])
    replay("error_response.json", 400)
    with pytest.raises(CredentialsError):
        youtube.videos(["any"])
