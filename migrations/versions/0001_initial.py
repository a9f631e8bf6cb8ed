"""Channels, videos, their suggestions and the record of work."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "batches",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("begun", sa.Text(), server_default="[]", nullable=False),
        sa.Column("running", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_batches")),
    )
    op.create_table(
        "channels",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("youtube_id", KEY, nullable=True),
        sa.Column("title", KEY, nullable=False),
        sa.Column("handle", sa.Text(), nullable=True),
        sa.Column("region", sa.Text(), nullable=True),
        sa.Column("language", sa.Text(), nullable=True),
        sa.Column("stated_region", sa.Text(), nullable=True),
        sa.Column("stated_language", sa.Text(), nullable=True),
        sa.Column("usual_language", sa.Text(), nullable=True),
        sa.Column("always", sa.Text(), server_default="[]", nullable=False),
        sa.Column("never", sa.Text(), server_default="[]", nullable=False),
        sa.Column("live", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("paused", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("video_count", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("revision", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("trained_revision", sa.Integer(), nullable=True),
        sa.Column("model_id", sa.Integer(), nullable=True),
        sa.Column("standing", sa.Text(), server_default="[]", nullable=False),
        sa.Column("topics", sa.Text(), server_default="[]", nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_channels")),
        sa.UniqueConstraint("key", name=op.f("uq_channels_key")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_channels_title"), "channels", ["title"], unique=False)
    op.create_table(
        "marks",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_marks")),
    )
    op.create_table(
        "quota_days",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("used", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.PrimaryKeyConstraint("day", name=op.f("pk_quota_days")),
    )
    op.create_table(
        "services",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("next_call_at", sa.DateTime(), nullable=True),
        sa.Column("paused_until", sa.DateTime(), nullable=True),
        sa.Column("cause", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("blocks", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_services")),
    )
    op.create_table(
        "snapshots",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("subject", KEY, nullable=False),
        sa.Column("region", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("taken_at", sa.DateTime(), nullable=False),
        sa.Column("current", sa.Boolean(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("trends", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_snapshots")),
    )
    op.create_index(op.f("ix_snapshots_current"), "snapshots", ["current"], unique=False)
    op.create_index(
        op.f("ix_snapshots_origin_subject_region_language_taken_at"),
        "snapshots",
        ["origin", "subject", "region", "language", "taken_at"],
        unique=False,
    )
    op.create_table(
        "decisions",
        sa.Column("video_id", KEY, nullable=False),
        sa.Column("identity", KEY, nullable=False),
        sa.Column("channel_id", sa.Integer(), nullable=False),
        sa.Column("tag", sa.Text(), nullable=False),
        sa.Column("approved", sa.Boolean(), nullable=False),
        sa.Column("typed", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("decided_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["channel_id"], ["channels.id"], name=op.f("fk_decisions_channel_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("video_id", "identity", name=op.f("pk_decisions")),
    )
    op.create_index(
        op.f("ix_decisions_channel_id_approved"), "decisions", ["channel_id", "approved"], unique=False
    )
    op.create_table(
        "jobs",
        sa.Column("kind", KEY, nullable=False),
        sa.Column("subject", KEY, nullable=False),
        sa.Column("channel_id", sa.Integer(), nullable=True),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("turn", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("batch_id", sa.Text(), nullable=True),
        sa.Column("again", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("patient", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("failed", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("attempts", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("crashes", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["channel_id"], ["channels.id"], name=op.f("fk_jobs_channel_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("kind", "subject", name=op.f("pk_jobs")),
    )
    op.create_index(
        op.f("ix_jobs_batch_id"),
        "jobs",
        ["batch_id"],
        unique=False,
        sqlite_where=sa.text("batch_id IS NOT NULL"),
        postgresql_where=sa.text("batch_id IS NOT NULL"),
    )
    op.create_index(
        op.f("ix_jobs_channel_id_kind_failed"), "jobs", ["channel_id", "kind", "failed"], unique=False
    )
    op.create_index(
        op.f("ix_jobs_kind_failed_turn_channel_id_subject"),
        "jobs",
        ["kind", "failed", "turn", "channel_id", "subject"],
        unique=False,
    )
    op.create_table(
        "listings",
        sa.Column("reference", KEY, nullable=False),
        sa.Column("channel_id", sa.Integer(), nullable=True),
        sa.Column("playlist_id", sa.Text(), nullable=True),
        sa.Column("page_token", sa.Text(), nullable=True),
        sa.Column("whole", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("listed_whole_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["channel_id"], ["channels.id"], name=op.f("fk_listings_channel_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("reference", name=op.f("pk_listings")),
    )
    op.create_index(op.f("ix_listings_channel_id"), "listings", ["channel_id"], unique=False)
    op.create_table(
        "models",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("channel_id", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("ranker_version", sa.Text(), nullable=False),
        sa.Column("trained_at", sa.DateTime(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["channel_id"], ["channels.id"], name=op.f("fk_models_channel_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_models")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_models_channel_id"), "models", ["channel_id"], unique=False)
    op.create_table(
        "videos",
        sa.Column("id", KEY, nullable=False),
        sa.Column("channel_id", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("category", sa.Integer(), nullable=True),
        sa.Column("published_at", sa.DateTime(), nullable=True),
        sa.Column("language", sa.Text(), nullable=True),
        sa.Column("broadcast", sa.Text(), nullable=True),
        sa.Column("captions", sa.Text(), nullable=True),
        sa.Column("captions_checked_at", sa.DateTime(), nullable=True),
        sa.Column("transcript_hash", sa.Text(), nullable=True),
        sa.Column("from_file", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("fetched_at", sa.DateTime(), nullable=True),
        sa.Column("gone_at", sa.DateTime(), nullable=True),
        sa.Column("tag_count", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("only_standing", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("recommended_count", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("gain", sa.Double(), server_default=sa.text("0"), nullable=False),
        sa.Column("recommended_at", sa.DateTime(), nullable=True),
        sa.Column("trend", sa.Text(), nullable=True),
        sa.Column("ranked_at", sa.DateTime(), nullable=True),
        sa.Column("tags", sa.Text(), server_default="[]", nullable=False),
        sa.Column("written", sa.Text(), server_default="[]", nullable=False),
        sa.Column("description", sa.Text(), server_default="", nullable=False),
        sa.ForeignKeyConstraint(
            ["channel_id"], ["channels.id"], name=op.f("fk_videos_channel_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_videos")),
    )
    op.create_index(op.f("ix_videos_channel_id_category"), "videos", ["channel_id", "category"], unique=False)
    op.create_index(op.f("ix_videos_channel_id_gain"), "videos", ["channel_id", "gain"], unique=False)
    op.create_index(op.f("ix_videos_channel_id_id"), "videos", ["channel_id", "id"], unique=False)
    op.create_index(
        op.f("ix_videos_channel_id_only_standing_tag_count"),
        "videos",
        ["channel_id", "only_standing", "tag_count"],
        unique=False,
    )
    op.create_index(
        op.f("ix_videos_channel_id_published_at"), "videos", ["channel_id", "published_at"], unique=False
    )
    op.create_index(
        op.f("ix_videos_channel_id_recommended_at"), "videos", ["channel_id", "recommended_at"], unique=False
    )
    op.create_index(op.f("ix_videos_channel_id_trend"), "videos", ["channel_id", "trend"], unique=False)
    op.create_table(
        "keyphrase_lists",
        sa.Column("video_id", KEY, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("entries", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name=op.f("fk_keyphrase_lists_video_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("video_id", name=op.f("pk_keyphrase_lists")),
    )
    op.create_table(
        "suggestions",
        sa.Column("video_id", KEY, nullable=False),
        sa.Column("entries", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name=op.f("fk_suggestions_video_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("video_id", name=op.f("pk_suggestions")),
    )
    op.create_table(
        "transcripts",
        sa.Column("video_id", KEY, nullable=False),
        sa.Column("language", sa.Text(), nullable=True),
        sa.Column("transcript", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name=op.f("fk_transcripts_video_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("video_id", name=op.f("pk_transcripts")),
    )
    op.create_table(
        "trend_lists",
        sa.Column("video_id", KEY, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("entries", sa.LargeBinary(), nullable=False),
        sa.Column("note", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name=op.f("fk_trend_lists_video_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("video_id", name=op.f("pk_trend_lists")),
    )
