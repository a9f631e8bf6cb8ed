"""Languages as files state them."""

import re
from functools import lru_cache

_CODE = re.compile(r"([a-z]{2,3})((?:[-_][a-z0-9]{2,8}){0,3})", re.IGNORECASE)
_NO_LANGUAGE = frozenset(["zxx", "und", "mul", "mis"])
_NAMES = """
    arabic:ar bengali:bn chinese:zh dutch:nl english:en french:fr german:de hindi:hi indonesian:id
    italian:it japanese:ja korean:ko persian:fa polish:pl portuguese:pt russian:ru spanish:es swedish:sv
    tamil:ta telugu:te thai:th turkish:tr ukrainian:uk urdu:ur vietnamese:vi
"""
_CODES = dict(pair.split(":") for pair in _NAMES.split())


@lru_cache(maxsize=1024)
def language_code(text: str) -> str | None:
    """A code in its usual letter case, from a code or an English name. Raises LookupError."""
    if not (found := _CODE.fullmatch(text)):
        return _CODES[text.partition("(")[0].strip().lower()]
    if found[1].lower() in _NO_LANGUAGE:
        return None
    parts = found[2].replace("_", "-").split("-")[1:]
    return "-".join([found[1].lower(), *(part.title() if len(part) == 4 else part.upper() for part in parts)])
