"""The Data API: as strict as the real one, and as careless with what an update leaves out."""

import hashlib
import json

from .wire import Reply, as_json, refuse

UNITS = {"videos.update": 50, "captions.list": 50, "captions.download": 200}
UNWRITABLE_LANGUAGES = {"zxx"}


def serve(google, request):
    owner = _authenticate(google, request)
    if google.daily_quota is not None and google.units_today > google.daily_quota:
        refuse(403, "quotaExceeded", "You have exceeded your quota.")
    if request.endpoint != "captions.download" and not request.query.get("part"):
        refuse(400, "missingRequiredParameter")
    return _METHODS[request.endpoint](google, request, owner)


def _authenticate(google, request):
    """The id of the channel whose owner is logged in, or None for a key."""
    if authorization := request.headers.get("Authorization"):
        grant = google.oauth.access_tokens.get(authorization.removeprefix("Bearer "))
        if grant is None or grant.revoked:
            refuse(401, "authError", "Request had invalid authentication credentials.")
        needed = {"videos.update": ("youtube", "youtube.force-ssl")}.get(request.endpoint)
        if request.endpoint.startswith("captions."):
            needed = ("youtube.force-ssl",)
        if needed and not any(scope.rsplit("/", 1)[-1] in needed for scope in grant.scopes):
            refuse(403, "insufficientPermissions", detail="ACCESS_TOKEN_SCOPE_INSUFFICIENT")
        return grant.channel_id or ""
    key = request.headers.get("x-goog-api-key") or request.query.get("key")
    if not key:
        refuse(403, "forbidden", "Method doesn't allow unregistered callers.")
    if key != google.api_key:
        refuse(400, "badRequest", f"API key {key} not valid.", detail="API_KEY_INVALID")
    if request.endpoint in UNITS or "mine" in request.query:
        refuse(401, "required", "API keys are not supported by this method.")
    return None


def _listing(kind, items, **more):
    page = {"totalResults": len(items), "resultsPerPage": len(items)}
    return as_json(
        {"kind": f"youtube#{kind}ListResponse", "etag": "page", "pageInfo": page, "items": items} | more
    )


def _stated(**fields):
    return {name: value for name, value in fields.items() if value not in (None, [])}


def _parts(request, resource):
    wanted = {"kind", "etag", "id", *request.query["part"].split(",")}
    return {name: value for name, value in resource.items() if name in wanted}


def _channels(google, request, owner):
    filters = request.query.keys() & {"id", "forHandle", "forUsername", "mine"}
    if len(filters) != 1:
        refuse(400, "incompatibleParameters")
    name = filters.pop()
    value = request.query[name]
    matches = {
        "id": lambda channel: channel.id in value.split(","),
        "forHandle": lambda channel: channel.handle[1:].lower() == value.removeprefix("@").lower(),
        "forUsername": lambda channel: channel.username == value,
        "mine": lambda channel: channel.id == owner,
    }[name]
    items = [
        {
            "kind": "youtube#channel",
            "id": channel.id,
            "snippet": _stated(
                title=channel.title,
                customUrl=channel.handle,
                country=channel.country,
                defaultLanguage=channel.language,
            ),
            "contentDetails": {"relatedPlaylists": {"likes": "", "uploads": channel.uploads}},
        }
        for channel in google.channels.values()
        if matches(channel)
    ]
    if not items:
        return as_json({"kind": "youtube#channelListResponse", "pageInfo": {"totalResults": 0}})
    return _listing("channel", [_parts(request, item) for item in items])


def _playlists(google, request, owner):
    owners = {channel.uploads: channel.id for channel in google.channels.values()}
    owners |= {playlist: channel_id for playlist, (channel_id, _) in google.playlists.items()}
    found = [playlist for playlist in request.query.get("id", "").split(",") if playlist in owners]
    return _listing(
        "playlist",
        [{"id": one, "snippet": {"title": "A playlist", "channelId": owners[one]}} for one in found],
    )


def _playlist_items(google, request, owner):
    playlist = request.query.get("playlistId", "")
    if playlist in google.playlists:
        videos = [google.videos[one] for one in google.playlists[playlist][1]]
    else:
        uploads = [video for video in google.videos.values() if f"UU{video.channel_id[2:]}" == playlist]
        videos = sorted(uploads, key=lambda video: (video.published_at, video.id), reverse=True)
    if not videos and playlist not in google.playlists:
        refuse(404, "playlistNotFound")
    size = int(request.query.get("maxResults", 5))
    token = request.query.get("pageToken", "page0")
    if size > 50:
        refuse(400, "invalidParameter")
    if not token.removeprefix("page").isdecimal():
        refuse(400, "invalidPageToken")
    start = int(token.removeprefix("page"))
    items = [
        {
            "kind": "youtube#playlistItem",
            "id": f"entry-{video.id}",
            "snippet": {
                "title": video.title if video.privacy == "public" else f"{video.privacy.title()} video",
                "resourceId": {"kind": "youtube#video", "videoId": video.id},
            },
            "contentDetails": {"videoId": video.id},
        }
        for video in videos[start : start + size]
    ]
    more = {"nextPageToken": f"page{start + size}"} if start + size < len(videos) else {}
    return _listing("playlistItem", [_parts(request, item) for item in items], **more)


def _resource(google, video):
    snippet = _stated(
        publishedAt=video.published_at,
        channelId=video.channel_id,
        title=video.title,
        description=video.description,
        channelTitle=google.channels[video.channel_id].title,
        tags=list(video.tags),
        categoryId=str(video.category),
        liveBroadcastContent=video.broadcast,
        defaultLanguage=video.default_language,
        localized={"title": video.title, "description": video.description},
        defaultAudioLanguage=video.audio_language,
    )
    return {
        "kind": "youtube#video",
        "etag": hashlib.sha256(json.dumps(snippet).encode()).hexdigest()[:27],
        "id": video.id,
        "snippet": snippet,
        "status": {"privacyStatus": video.privacy, "embeddable": video.embeddable},
    }


def _visible(google, video_id, owner):
    video = google.videos.get(video_id)
    if video and (video.privacy == "public" or (video.privacy == "private" and video.channel_id == owner)):
        return video
    return None


def _videos(google, request, owner):
    ids = request.query.get("id", "").split(",")
    if ids == [""] or len(ids) > 50:
        refuse(400, "invalidFilters")
    videos = filter(None, (_visible(google, one, owner) for one in ids))
    return _listing("video", [_parts(request, _resource(google, video)) for video in videos])


def _own_video(google, video_id, owner):
    video = _visible(google, video_id, owner) or refuse(404, "videoNotFound")
    if video.channel_id != owner:
        refuse(403, "forbidden")
    return video


def _kept_tags(tags):
    """Counted before anything is dropped, and independently of tagtide's own budget code."""
    counted = ",".join(f'"{tag}"' if " " in tag else tag for tag in tags)
    if len(counted.encode("utf-16-le")) > 2 * 500 or set(counted) & set("<>"):
        refuse(400, "invalidTags")
    # Only exact duplicates go: real videos often carry one tag in two letter cases.
    distinct = set(map(str.strip, ",".join(tags).split(",")))
    return sorted(tag for tag in distinct if 0 < len(tag) <= 100 and not (len(tag) == 1 and ord(tag) < 256))


def _update(google, request, owner):
    body, parts = request.json(), request.query["part"].split(",")
    if body.keys() - {"kind", "etag", "id", *parts}:
        refuse(400, "unexpectedPart")
    video = _own_video(google, body.get("id"), owner)
    if "snippet" in parts:
        snippet = body.get("snippet", {})
        title, description = snippet.get("title") or "", snippet.get("description") or ""
        if not 0 < len(title) <= 100 or set(title) & set("<>"):
            refuse(400, "invalidTitle")
        if len(description) > 5000 or set(description) & set("<>"):
            refuse(400, "invalidDescription")
        if not (snippet.get("categoryId") or "").isdecimal():
            refuse(400, "invalidCategoryId")
        if {snippet.get("defaultLanguage"), snippet.get("defaultAudioLanguage")} & UNWRITABLE_LANGUAGES:
            refuse(400, "invalidVideoMetadata")
        video.tags = [tag for tag in _kept_tags(snippet.get("tags") or []) if tag not in google.dropped_tags]
        video.title, video.description, video.category = title, description, int(snippet["categoryId"])
        video.audio_language = snippet.get("defaultAudioLanguage") or "en-US"
        video.default_language = snippet.get("defaultLanguage") or video.default_language
    if "status" in parts:
        video.embeddable = body.get("status", {}).get("embeddable", False)
    return as_json(_parts(request, _resource(google, video)))


def _caption_tracks(google, request, owner):
    video = _visible(google, request.query.get("videoId"), owner) or refuse(404, "videoNotFound")
    items = [
        {
            "kind": "youtube#caption",
            "id": f"{video.id}.{number}",
            "snippet": {
                "videoId": video.id,
                "trackKind": "asr" if track.automatic else "standard",
                "language": track.language,
                "isDraft": track.draft,
                "status": "serving",
            },
        }
        for number, track in enumerate(video.tracks)
    ]
    return _listing("caption", [_parts(request, item) for item in items])


def _srt_time(seconds):
    milliseconds = round(seconds * 1000)
    minutes = milliseconds // 60_000
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000 % 60:02},{milliseconds % 1000:03}"


def _download(google, request, owner):
    video_id, number = request.path.rsplit("/", 1)[1].rsplit(".", 1)
    track = _own_video(google, video_id, owner).tracks[int(number)]
    if request.query.get("tfmt") != "srt":
        refuse(400, "couldNotConvert")
    cues = (
        f"{count}\n{_srt_time(start)} --> {_srt_time(start + 2)}\n{text}\n\n"
        for count, (start, text) in enumerate(track.cues, 1)
    )
    return Reply("".join(cues), content_type="application/octet-stream")


_METHODS = {
    "channels.list": _channels,
    "playlists.list": _playlists,
    "playlistItems.list": _playlist_items,
    "videos.list": _videos,
    "videos.update": _update,
    "captions.list": _caption_tracks,
    "captions.download": _download,
}
