"""Every setting, read from `TAGTIDE_*` variables or a `.env` file, and checked at start."""

from datetime import time
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from ..schema.errors import InputError
from ..schema.records import RankerName, RankingOptions

_DRIVERS = {
    "postgres": "postgresql+psycopg2",
    "postgresql": "postgresql+psycopg2",
    "postgresql+psycopg2": "postgresql+psycopg2",
    "sqlite": "sqlite",
}


def _endpoint(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("it should start with http:// or https://")
    return url.rstrip("/")


def _login(login: SecretStr) -> SecretStr:
    user, _, password = login.get_secret_value().partition(":")
    if not (user and password):
        raise ValueError("it should have the form user:password")
    return login


_AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Endpoint = Annotated[str, AfterValidator(_endpoint)]
Login = Annotated[SecretStr, AfterValidator(_login)]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
Seconds = Annotated[float, Field(ge=0, le=86_400)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TAGTIDE_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        extra="ignore",
        frozen=True,
    )

    home: UserPath = Field(default_factory=lambda: user_data_path("tagtide"))
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None

    youtube_api_key: SecretStr | None = None
    oauth_token_file: UserPath | None = None
    oauth_client_file: UserPath | None = None
    captions: Annotated[Literal["on", "off", "official"], _AnyCase] = "on"
    trends: Annotated[Literal["on", "off"], _AnyCase] = "on"
    youtube_api_url: Endpoint | None = None
    youtube_web_url: Endpoint | None = None
    trends_url: Endpoint | None = None

    ranker: Annotated[RankerName, _AnyCase] = "learned"
    sentence_model: str | None = None
    paper_weight: float = Field(default=3.0, gt=0)
    paper_rerank: bool = True
    paper_common_removal: bool = True
    trend_level: Annotated[Literal["word", "sentence", "cluster"], _AnyCase] = "word"
    word_vectors: str | None = None

    refresh_time: time = time(3)
    time_zone: ZoneInfo = ZoneInfo("UTC")
    retrain_days: int = Field(default=7, ge=0, le=3650)

    daily_quota: int = Field(default=10_000, gt=0, le=10**9)
    captions_pace_seconds: Seconds = 2
    trends_pace_seconds: Seconds = 90
    block_seconds: Seconds = 300
    retry_seconds: Seconds = 2
    request_timeout_seconds: Seconds = Field(default=30, gt=0)
    lease_seconds: Seconds = Field(default=120, gt=0)

    web_login: Login | None = None
    web_hosts: str = ""
    flower_login: Login | None = None
    log_format: Annotated[Literal["json", "text"], _AnyCase] = "json"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _AnyCase] = "info"

    @model_validator(mode="before")
    @classmethod
    def _empty_is_unset(cls, values: dict[str, object]) -> dict[str, object]:
        """Done after the sources are joined, so that an empty variable also hides a line of .env."""
        return {name: value for name, value in values.items() if value != ""}

    @field_validator("database_url")
    @classmethod
    def _known_database(cls, url: SecretStr | None) -> SecretStr | None:
        try:
            parts = url and make_url(url.get_secret_value())
            if not parts or (parts.drivername in _DRIVERS and parts.database not in (None, "", ":memory:")):
                return url
        except (ArgumentError, ValueError):
            pass
        raise ValueError("it should look like postgresql://user:password@host/database")

    @field_validator("broker_url")
    @classmethod
    def _known_broker(cls, url: SecretStr | None) -> SecretStr | None:
        if url is not None and not url.get_secret_value().startswith(("redis://", "rediss://")):
            raise ValueError("it should look like redis://host:6379/0")
        return url

    @property
    def embedded(self) -> bool:
        """Whether commands do the work in their own process."""
        return self.broker_url is None

    @property
    def database(self) -> URL:
        """Printing it hides the password."""
        if self.database_url is None:
            return URL.create("sqlite", database=str(self.home.absolute() / "tagtide.db"))
        url = make_url(self.database_url.get_secret_value())
        return url.set(drivername=_DRIVERS[url.drivername])

    @property
    def ranking(self) -> RankingOptions:
        return RankingOptions(**{name: getattr(self, name) for name in RankingOptions.__struct_fields__})


def load_settings() -> Settings:
    try:
        settings = Settings()
    except ValidationError as error:
        # The value is left out, since it may be a secret.
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ").replace("Input", "it", 1)
        name = f"TAGTIDE_{str(first['loc'][0]).upper()}"
        raise InputError(f"{name} is not valid ({problem}): correct it in the environment or .env.") from None
    except UnicodeError:
        raise InputError("The .env file is not UTF-8 text: save it again as UTF-8.") from None
    if settings.broker_url and not settings.database_url:
        raise InputError("TAGTIDE_BROKER_URL is set without TAGTIDE_DATABASE_URL: set both, or neither.")
    return settings
