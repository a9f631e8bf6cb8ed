"""Failures that cross layers. Each message is one sentence, safe to show and to store."""


class TagtideError(Exception):
    """A failure that a person can act on: the message names the cause and the remedy."""


class InputError(TagtideError):
    """A file, argument or setting is wrong."""


class UnreadableModelError(TagtideError):
    """A stored channel model is damaged or from another version, and has to be trained again."""


class ServiceError(TagtideError):
    """An outside service did not give what was asked. Subclasses say what to do next."""


class PassingError(ServiceError):
    """Worth trying again after a wait: a timeout, a 5xx, an empty or garbled reply."""


class PermanentError(ServiceError):
    """Asking again gives the same answer."""


class NotFoundError(PermanentError):
    """The channel, playlist or video does not exist, or is private."""


class CredentialsError(PermanentError):
    """The API key or the owner's grant is missing, wrong or expired."""


class BlockedError(ServiceError):
    """The service throttles or blocks this address, so the whole source has to pause."""


class QuotaExhaustedError(ServiceError):
    """The day's Data API quota is spent."""
