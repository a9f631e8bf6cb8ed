"""Captions of public videos, through youtube-transcript-api."""

import re
from urllib.parse import quote
from xml.etree.ElementTree import ParseError

import requests
import youtube_transcript_api as library

from ..schema.errors import BlockedError, PassingError, PermanentError, ServiceError
from ..schema.transcript import Transcript
from .caption_choice import best_tracks
from .network import TIMEOUT_SECONDS, TimedSession, garbled, unreachable

_SERVICE = "YouTube's caption service"
_OTHER_WAYS = "import caption files, or log in and set TAGTIDE_CAPTIONS=official"
# The library knows a block by one exact sentence, and reports every other wording as an unplayable video.
_BLOCK = re.compile(r"not a (?:ro)?bot|rate.?limit|unusual traffic|captcha|try again later", re.IGNORECASE)
_NOT_YET = re.compile(r"live (?:event|stream)|premiere|processing", re.IGNORECASE)


class Captions:
    def __init__(self, web_url: str | None = None, timeout: float = TIMEOUT_SECONDS) -> None:
        session = TimedSession(timeout, "https://www.youtube.com", web_url)
        self._api = library.YouTubeTranscriptApi(http_client=session)

    def fetch(self, video_id: str, language: str | None = None) -> tuple[Transcript, str] | None:
        """The transcript and its language, or None if the video has no captions with speech in them."""
        try:
            for track in best_tracks(self._api.list(quote(video_id, safe="")), language):
                transcript = Transcript.from_cues((cue.start, cue.text) for cue in track.fetch())
                if transcript.text:
                    return transcript, track.language_code
        except library.YouTubeTranscriptApiException as error:
            if failure := _failure(error):
                raise failure from None
        except (requests.JSONDecodeError, ParseError):
            raise garbled(_SERVICE) from None
        except OSError as error:
            raise unreachable(_SERVICE, error) from None
        except (LookupError, AttributeError, TypeError, ValueError):
            # The library reads replies without checking their shape.
            raise garbled(_SERVICE) from None
        return None


def _failure(error: library.YouTubeTranscriptApiException) -> ServiceError | None:
    blocked = BlockedError(f"YouTube blocks caption requests from this address; wait, {_OTHER_WAYS}.")
    match error:
        case library.TranscriptsDisabled() | library.NoTranscriptFound():
            return None
        case library.RequestBlocked():
            return blocked
        case library.VideoUnplayable():
            reason = " ".join([error.reason or "", *error.sub_reasons]).strip()
            if _NOT_YET.search(reason):
                return None
            if _BLOCK.search(reason):
                return blocked
            return PermanentError(f"YouTube does not play the video ({reason[:120]!r}); {_OTHER_WAYS}.")
        case library.AgeRestricted():
            return PermanentError(f"The video is age-restricted, which hides its captions; {_OTHER_WAYS}.")
        case library.PoTokenRequired():
            return PermanentError(f"YouTube gives these captions to its own player only; {_OTHER_WAYS}.")
        case library.VideoUnavailable() | library.InvalidVideoId():
            return PermanentError("YouTube does not have the video; check its id, or import a caption file.")
        case library.YouTubeRequestFailed():
            return PassingError(f"{_SERVICE} had a fault (HTTP {error.reason[:3]}); try again later.")
    return garbled(_SERVICE)
