"""Checking the region and language that a person gives. Empty text means none."""

import re

from ..schema.errors import InputError


def region_code(text: str) -> str | None:
    code = text.strip().upper()
    if code and not re.fullmatch(r"[A-Z]{2}", code):
        raise InputError(f"'{text[:40]}' is not a region: give a two-letter country code, such as US or BR.")
    return {"UK": "GB"}.get(code, code) or None


def language_code(text: str) -> str | None:
    code = text.strip().replace("_", "-")
    if code and not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,4})?", code):
        raise InputError(f"'{text[:40]}' is not a language: give a code such as en, de or pt-BR.")
    main, dash, variant = code.partition("-")
    return f"{main.lower()}{dash}{variant}" or None
