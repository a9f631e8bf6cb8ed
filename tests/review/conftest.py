from .store import filled_home, store  # noqa: F401
