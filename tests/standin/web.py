"""The three pages behind a transcript: the watch page, the player and the caption file."""

from html import escape

from .wire import Reply, as_html, as_json


def serve(google, request):
    return {"watch": _watch, "player": _player, "timedtext": _timed_text}[request.endpoint](google, request)


def _watch(google, request):
    if google.asks_consent and "CONSENT=YES+" not in request.headers.get("Cookie", ""):
        return as_html('<form action="https://consent.youtube.com/s"><input name="v" value="cb.1"></form>')
    return as_html('<script>ytcfg.set({"INNERTUBE_API_KEY": "player-key"});</script>')


def unplayable(status, reason):
    return as_json({"playabilityStatus": {"status": status, "reason": reason}})


def _player(google, request):
    video = google.videos.get(request.json()["videoId"])
    if video is None or video.privacy == "deleted":
        return unplayable("ERROR", "This video is unavailable")
    if video.privacy == "private":
        return unplayable("LOGIN_REQUIRED", "This video is private")
    if video.broadcast == "upcoming":
        return unplayable("LIVE_STREAM_OFFLINE", "This live event will begin in 3 hours.")
    if video.playability:
        return unplayable(*video.playability)
    experiment = "&exp=xpe" if video.needs_po_token else ""
    tracks = [
        {
            "baseUrl": f"https://www.youtube.com/api/timedtext?v={video.id}&track={number}{experiment}&fmt=srv3",
            "name": {"runs": [{"text": track.language}]},
            "languageCode": track.language,
            **({"kind": "asr"} if track.automatic else {}),
        }
        for number, track in enumerate(video.tracks)
        if not track.draft
    ]
    captions = {"captions": {"playerCaptionsTracklistRenderer": {"captionTracks": tracks}}} if tracks else {}
    return as_json({"playabilityStatus": {"status": "OK"}} | captions)


def _timed_text(google, request):
    track = google.videos[request.query["v"]].tracks[int(request.query["track"])]
    # YouTube escapes the text twice.
    cues = "".join(
        f'<text start="{start}" dur="2">{escape(escape(text))}</text>' for start, text in track.cues
    )
    return Reply(
        f'<?xml version="1.0" encoding="utf-8" ?><transcript>{cues}</transcript>',
        content_type="text/xml; charset=UTF-8",
    )
