"""The loopback server, and the controls that a test has over it."""

import gzip
import json
import random
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from . import data_api, faults, trends, web
from .oauth import OAuth
from .wire import RefusalError, Reply, Request, as_html
from .world import Channel, Video

ROUTES = {
    "GET /youtube/v3/channels": ("api", "channels.list"),
    "GET /youtube/v3/playlists": ("api", "playlists.list"),
    "GET /youtube/v3/playlistItems": ("api", "playlistItems.list"),
    "GET /youtube/v3/videos": ("api", "videos.list"),
    "PUT /youtube/v3/videos": ("api", "videos.update"),
    "GET /youtube/v3/captions": ("api", "captions.list"),
    "GET /youtube/v3/captions/": ("api", "captions.download"),
    "GET /watch": ("captions", "watch"),
    "POST /youtubei/v1/player": ("captions", "player"),
    "GET /api/timedtext": ("captions", "timedtext"),
    "GET /trends/explore/": ("trends", "trends.cookie"),
    "POST /trends/api/explore": ("trends", "trends.explore"),
    "GET /trends/api/widgetdata/relatedsearches": ("trends", "trends.related"),
    "GET /o/oauth2/auth": ("oauth", "oauth.consent"),
    "POST /token": ("oauth", "oauth.token"),
}


class StandIn:
    """Serves from threads of the test's process, to clients in any process."""

    def __init__(self, daily_quota=None):
        self.api_key = "AIzaStandInKey-0123456789"
        self.daily_quota = daily_quota
        self.units_today = 0
        self.channels = {}
        self.videos = {}
        self.playlists = {}  # id: (channel id, video ids)
        self.searches = trends.made_up_searches
        self.refuses_empty_keyword = False
        self.asks_consent = False
        self.dropped_tags = set()  # tags that an update loses without a word
        self.hang_seconds = 120
        self.requests = []
        self.lookups = []
        self.busy = 0  # requests that are being answered
        self._rules = []
        self._hooks = []
        self._lock = threading.RLock()
        self._closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.oauth = OAuth(self.url)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def env(self):
        return {
            "TAGTIDE_YOUTUBE_API_KEY": self.api_key,
            "TAGTIDE_YOUTUBE_API_URL": self.url,
            "TAGTIDE_YOUTUBE_WEB_URL": self.url,
            "TAGTIDE_TRENDS_URL": f"{self.url}/trends",
        }

    def add_channel(self, title, videos=(), **options):
        """`videos` are lines of a video file, as dicts. Options: id, handle, username, country, language."""
        channel = Channel.named(title, **options)
        with self._lock:
            self.channels[channel.id] = channel
        for line in videos:
            self.add_video(channel, line)
        return channel

    def add_video(self, channel, line):
        video = Video.from_line(channel.id, line)
        with self._lock:
            self.videos[video.id] = video
        return video

    def add_file(self, path, title, **options):
        """One channel of all the videos in a JSON Lines file, which may be gzipped."""
        with (gzip.open if Path(path).suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            return self.add_channel(title, (json.loads(line) for line in lines if line.strip()), **options)

    def fail(self, fault, on=None, times=1, after=0, containing=""):
        """Of requests that hold `containing`, let `after` pass and fail `times` (None: all)."""
        assert isinstance(fault, Reply) or fault in faults.NAMES
        self._rules.append(faults.Script(fault, on, times, after, containing))

    def fail_randomly(self, seed, rate, kinds=faults.PASSING_FAULTS, on=None, times=None):
        assert set(kinds) <= faults.NAMES
        self._rules.append(faults.Lottery(random.Random(seed), rate, tuple(kinds), on, times))

    def before(self, on, action):
        """Call `action(request)` while the client waits, before each such request is carried out."""
        self._hooks.append(("before", on, action))

    def after(self, on, action):
        """Call `action(request)` after each such request is carried out, before the client hears of it."""
        self._hooks.append(("after", on, action))

    def heal(self):
        self._rules, self._hooks = [], []

    def new_day(self):
        self.units_today = 0

    def seen(self, on=None):
        return [request for request in list(self.requests) if faults.concerns(on, request)]

    @property
    def units(self):
        return sum(request.units for request in self.seen("api"))

    def answer(self, request):
        """The reply, or None to close the connection without one."""
        with self._lock:
            self.busy += 1
        try:
            return self._answer(request)
        finally:
            with self._lock:
                self.busy -= 1

    def _answer(self, request):
        with self._lock:
            if request.service == "api":
                request.units = data_api.UNITS.get(request.endpoint, 1)
                self.units_today += request.units
            self.requests.append(request)
            fault = request.fault = next(filter(None, (rule.draw(request) for rule in self._rules)), None)
        self._run_hooks("before", request)
        reply = None
        if fault is None or fault in faults.CARRIED_OUT:
            for _ in range(2 if fault == "twice" else 1):
                reply = self._carry_out(request)
            self._run_hooks("after", request)
        if fault == "hang":
            self._closing.wait(self.hang_seconds)
        if fault in faults.SILENT:
            return None
        if fault not in (None, "twice"):
            reply = faults.reply_for(fault, request)
        request.status = reply.status
        return reply

    def _run_hooks(self, moment, request):
        for when, on, action in list(self._hooks):
            if when == moment and faults.concerns(on, request):
                action(request)

    def _carry_out(self, request):
        service = {"api": data_api, "captions": web, "trends": trends, "oauth": self.oauth}.get(
            request.service
        )
        try:
            with self._lock:
                return service.serve(self, request) if service else as_html("Not found", 404)
        except RefusalError as refusal:
            return refusal.reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # tests kill their clients
            super().handle()

    def serve(self):
        url = urlsplit(self.path)
        route = f"{self.command} {url.path}"
        service, endpoint = ROUTES.get(route) or ROUTES.get(route[: route.rindex("/") + 1], ("", url.path))
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        request = Request(service, endpoint, self.path, unquote(url.path), query, self.headers, body)
        reply = self.server.standin.answer(request) if len(body) == length else None
        if reply is None:
            self.close_connection = True
            return
        content = reply.body.encode()
        self.send_response(reply.status)
        headers = {"Content-Type": reply.content_type, "Content-Length": len(content)} | reply.headers
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = serve  # noqa: N815

    def log_message(self, *_):
        pass
