import json
import logging
import stat
import sys

import pytest
import requests
from sqlalchemy import select
from tagtide.schema.tables import transcripts
from tagtide.schema.transcript import Transcript

from tests.standin import Track

from .studio import LINES, OAT, RYE

BROWSER = "import sys, urllib.request; urllib.request.urlopen(sys.argv[1]).read()"


@pytest.fixture
def channel(studio, google):
    channel = studio.add_channel(login=False)
    google.oauth.signs_in_as = channel.id
    studio.approve(RYE, "sourdough")
    return channel


@pytest.fixture
def grants(studio):
    return studio.context.settings.home / "grants"


@pytest.fixture
def log_in(studio, google, tmp_path, monkeypatch):
    """Runs `login --no-browser`, and plays the person who carries the addresses to and fro."""
    client_file = tmp_path / "client.json"
    client_file.write_text(json.dumps(google.oauth.client_file()))
    monkeypatch.setenv("TAGTIDE_OAUTH_CLIENT_FILE", str(client_file))
    monkeypatch.setenv("OAUTHLIB_INSECURE_TRANSPORT", "1")  # the stand-in has no certificate

    def run(*arguments, status=0, edit=str):
        def visit(address):
            return edit(requests.get(address, allow_redirects=False, timeout=60).headers["Location"])

        monkeypatch.setattr("tagtide.cli.writing._ask_for_address", visit)
        return studio.run("login", "--no-browser", *arguments, status=status)

    return run


@pytest.fixture
def token_file(google, tmp_path, monkeypatch):
    path = tmp_path / "token.json"
    monkeypatch.setenv("TAGTIDE_OAUTH_TOKEN_FILE", str(path))
    return lambda content: path.write_text(json.dumps(content))


def test_login_in_a_browser_leaves_a_private_file_that_can_write(
    studio, channel, grants, log_in, tmp_path, monkeypatch
):
    (tmp_path / "browser.py").write_text(BROWSER)
    monkeypatch.setenv("BROWSER", f"{sys.executable} {tmp_path / 'browser.py'} %s &")
    with studio.start("login", umask=0) as process:
        assert "Logged in to Crumb" in process.communicate(timeout=120)[0]
    (path,) = grants.iterdir()
    assert path.stem == channel.id
    assert (stat.S_IMODE(path.stat().st_mode), stat.S_IMODE(grants.stat().st_mode)) == (0o600, 0o700)
    studio.run("apply", "--yes")
    assert "sourdough" in studio.tags(RYE)


def test_login_from_another_machine_by_pasting(studio, channel, log_in):
    with studio.start("login", "--no-browser") as process:
        address = next(line for line in process.stdout if line.startswith("http")).strip()
        answer = requests.get(address, allow_redirects=False, timeout=60).headers["Location"]
        assert "Logged in to Crumb" in process.communicate(f" {answer}\n", timeout=120)[0]


def test_no_token_is_in_a_log_a_url_or_the_database(studio, google, channel, log_in, caplog):
    caplog.set_level(logging.DEBUG)
    log_in()
    studio.run("apply", "--yes")
    google.oauth.expire_grants()
    studio.run("undo", "--yes", status=1)
    stored = b"".join(path.read_bytes() for path in studio.context.settings.home.glob("tagtide.db*"))
    seen = caplog.text + stored.decode("latin-1") + "".join(request.url for request in google.requests)
    assert not [secret for secret in google.oauth.secrets() if secret in seen]


@pytest.mark.parametrize(
    ("state", "edit", "words"),
    [
        ({"consents": False}, str, "not granted"),
        ({"signs_in_as": None}, str, "no YouTube channel"),
        ({"client_secret": "another"}, str, "does not accept the OAuth client"),
        ({}, lambda address: address.replace("state=", "state=x"), "not completed"),
        ({}, lambda address: address.replace("code=", "code=x"), "not completed"),
        ({}, lambda address: "I don't know", "not completed"),
    ],
)
def test_a_login_that_goes_wrong_stores_nothing(google, channel, grants, log_in, state, edit, words):
    vars(google.oauth).update(state)
    assert words in log_in(status=1, edit=edit)
    assert not grants.exists()


def test_a_missing_or_wrong_client_file_says_which_to_get(studio, tmp_path):
    assert "Desktop app" in studio.run("login", status=1)
    (tmp_path / "web.json").write_text('{"web": {}}')
    assert "Desktop app" in studio.run("login", "--client-file", str(tmp_path / "web.json"), status=1)


def test_choosing_the_wrong_channel_is_noticed(google, channel, grants, log_in):
    google.oauth.signs_in_as = google.add_channel("Other").id
    assert "You chose Other, not Crumb" in log_in("--channel", "Crumb", status=1)
    assert not grants.exists()


def test_without_a_login_nothing_is_queued_and_other_channels_go_on(studio, channel):
    studio.add_channel("Other", [{"id": "other", "title": "Other", "language": "en"}])
    studio.approve("other", "more")
    assert "Crumb has no login; run `tagtide login`" in studio.run("apply", "--all", "--yes", status=1)
    assert [write["video"] for write in studio.history()] == studio.written_videos() == ["other"]


def test_an_expired_grant_says_how_to_renew_it_and_the_apply_then_goes_on(studio, google, channel, log_in):
    log_in()
    google.oauth.expire_grants()
    assert "run `tagtide login` to renew it" in studio.run("apply", "--yes", status=1)
    assert "tagtide login" in studio.run("status")
    log_in()
    studio.run("refresh")
    assert "sourdough" in studio.tags(RYE)


def test_an_access_token_that_runs_out_is_replaced(studio, google, channel):
    studio.log_in(channel)
    google.before("videos.update", lambda request: (google.oauth.access_tokens.clear(), google.heal()))
    studio.run("apply", "--yes")
    assert [request.status for request in google.seen("videos.update")] == [401, 200]


@pytest.mark.parametrize("fault", ["drop", "empty", "garbled"])
def test_a_fault_of_the_token_service_is_no_expired_grant(studio, google, channel, fault):
    studio.log_in(channel)
    google.fail(fault, on="oauth.token")
    studio.run("apply", "--yes")
    assert "sourdough" in studio.tags(RYE)


def test_the_token_file_serves_a_channel_without_a_login(studio, google, channel, token_file):
    token_file(
        google.oauth.authorized_user(channel.id) | {"token": "old", "expiry": "2020-01-01T00:00:00.5Z"}
    )
    studio.run("apply", "--yes")
    assert "sourdough" in studio.tags(RYE)


def test_a_channel_s_own_login_goes_before_the_token_file(studio, google, channel, token_file):
    token_file(google.oauth.authorized_user(google.add_channel("Other").id))
    assert "is for Other, not Crumb" in studio.run("apply", "--yes", status=1)
    assert not studio.written_videos()
    studio.log_in(channel)
    studio.run("apply", "--yes")
    assert "sourdough" in studio.tags(RYE)


def test_a_login_under_another_channel_s_name_is_not_used(studio, google, channel):
    other = studio.log_in(google.add_channel("Other"))
    other.rename(other.with_stem(channel.id))
    assert "is for Other, not Crumb" in studio.run("apply", "--yes", status=1)
    assert not studio.written_videos()


def test_a_video_that_moved_to_another_channel_is_not_written(studio, google, channel):
    studio.log_in(channel)
    google.videos[RYE].channel_id = google.add_channel("Other").id
    assert "another channel's" in studio.run("apply", "--yes", status=1)
    assert not studio.written_videos()


def test_unusable_token_files_name_the_cause(studio, google, channel, token_file):
    assert "Cannot read the login" in studio.run("apply", "--yes", status=1)
    token_file(google.oauth.client_file())
    assert "not Google's authorized-user JSON" in studio.run("apply", "--yes", status=1)
    token_file(google.oauth.authorized_user(channel.id, ["https://www.googleapis.com/auth/youtube.readonly"]))
    assert "lacks the permission" in studio.run("apply", "--yes", status=1)


def test_a_channel_from_a_file_finds_its_login_through_its_videos(studio, google, tmp_path):
    studio.log_in(google.add_channel("Other"))
    studio.log_in(google.add_channel("Crumb", LINES))
    (tmp_path / "mine.jsonl").write_text(json.dumps({"id": RYE, "title": "An old title"}))
    studio.run("backfill", str(tmp_path / "mine.jsonl"))
    studio.approve(RYE, "sourdough")
    studio.run("apply", "--yes")
    assert studio.tags(RYE) == {"Baking", "baking", "rye", "sourdough"}
    assert google.videos[RYE].title == "Rye bread in a day"


@pytest.mark.parametrize("command", [("logout", "Crumb"), ("forget", "Crumb", "--yes")])
def test_the_login_can_be_deleted(studio, channel, command):
    path = studio.log_in(channel)
    studio.run(*command)
    assert not path.exists()


class TestOfficialCaptions:
    @pytest.fixture(autouse=True)
    def _official(self, google, channel, monkeypatch):
        monkeypatch.setenv("TAGTIDE_CAPTIONS", "official")
        google.videos[RYE].tracks = [
            Track.of("automatic words", automatic=True),
            Track.of("a draft", draft=True),
            Track("en-GB", [(1, "[Music]"), (3725.5, "caraway seeds")]),
        ]

    def transcripts(self, studio):
        with studio.context.read() as connection:
            return {
                row.video_id: (row.transcript, row.language)
                for row in connection.execute(select(transcripts))
            }

    def test_the_best_track_comes_through_the_api_alone(self, studio, google, channel):
        studio.log_in(channel)
        studio.run("backfill", "@crumb")
        assert self.transcripts(studio) == {RYE: (Transcript("caraway seeds", (0,), (3725.5,)), "en-GB")}
        assert studio.stored(OAT).captions == "none"
        assert not google.seen("captions")
        assert sum(request.units for request in google.seen(["captions.list", "captions.download"])) == 300

    def test_videos_are_ranked_without_a_login_and_get_captions_after_one(self, studio, log_in):
        studio.run("backfill", "@crumb", status=None)
        assert json.loads(studio.run("status", "--json"))["done"] == 2
        assert "tagtide login" in studio.run("status")
        log_in()
        studio.run("refresh")
        assert list(self.transcripts(studio)) == [RYE]

    def test_they_wait_for_a_day_with_enough_quota(self, studio, google, channel, monkeypatch):
        monkeypatch.setenv("TAGTIDE_DAILY_QUOTA", "200")
        studio.log_in(channel)
        studio.run("backfill", "@crumb")
        assert not google.seen("captions.list")
        assert json.loads(studio.run("status", "--json"))["done"] == 2
