"""YouTube's Data API, its caption pages, Google Trends and Google's OAuth, on a loopback port.

with StandIn() as google:
    channel = google.add_channel("Crumb", [{"id": "a" * 10 + "A", "title": "Rye", "transcript": "…"}])
    google.fail("500", on="videos.list", times=2)
    subprocess.run(["tagtide", "backfill", channel.handle], env=os.environ | google.env)
    assert google.units == 5
"""

from .faults import PASSING_FAULTS
from .server import StandIn
from .world import Channel, Track, Video, video_id

__all__ = ["PASSING_FAULTS", "Channel", "StandIn", "Track", "Video", "video_id"]
