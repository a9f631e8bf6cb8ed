"""The audio language to send for a video that states none. Left out, YouTube would make it en-US."""

from sqlalchemy import select

from ...schema.records import Video
from ...schema.tables import channels, transcripts, videos
from ...sources.owner import Reading
from ..context import Context

_SAMPLE = 30


def likely_audio_language(context: Context, channel_id: int, video: Reading) -> str:
    from ...ranking.text.languages import channel_language, stated_language, video_language

    this = Video(id=video.id, title=video.snippet.title, description=video.snippet.description)
    columns = (videos.c.id, videos.c.title, videos.c.description, videos.c.language)
    with context.read() as connection:
        stated = [
            connection.scalar(select(transcripts.c.language).where(transcripts.c.video_id == video.id)),
            video.snippet.default_language,
            connection.scalar(select(videos.c.language).where(videos.c.id == video.id)),
            connection.scalar(select(channels.c.language).where(channels.c.id == channel_id)),
        ]
        others = connection.execute(
            select(*columns).where(videos.c.channel_id == channel_id).order_by(videos.c.id).limit(_SAMPLE)
        ).all()
    if language := next(filter(None, map(stated_language, stated)), None):
        return language
    return video_language(this, channel_language(Video(**row._asdict()) for row in others))
