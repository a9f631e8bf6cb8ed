# Prometheus rules for `tagtide metrics`, scraped as job "tagtide". docs/operations.md says what to do for each.
groups:
  - name: tagtide
    rules:
      - alert: TagtideMetricsDown
        expr: up{job="tagtide"} == 0 or absent(up{job="tagtide"})
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "tagtide's metrics cannot be scraped, so no other alert can fire"}

      - alert: TagtideDatabaseDown
        expr: tagtide_database_up == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "tagtide cannot use its database"}

      - alert: TagtideBeatSilent
        expr: tagtide_beat_age_seconds > 120
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "No beat is ticking, so there is no nightly refresh"}

      # A long backfill has old jobs too, but its backlog shrinks.
      - alert: TagtideWorkStalled
        expr: tagtide_backlog_age_seconds > 1800 and tagtide_backlog_jobs >= tagtide_backlog_jobs offset 30m
        for: 30m
        labels: {severity: critical}
        annotations: {summary: "The {{ $labels.kind }} jobs are overdue and are not getting fewer"}

      - alert: TagtideKeyRefused
        expr: max_over_time(tagtide_source_paused{cause="credentials"}[15m]) == 1
        for: 20m
        labels: {severity: critical}
        annotations: {summary: "The API key is missing, or YouTube refuses it"}

      - alert: TagtideRefreshMissed
        expr: tagtide_refresh_age_seconds > 26 * 3600
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The nightly refresh has not run for over a day"}

      - alert: TagtideJobsFailed
        expr: tagtide_failed_jobs > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} {{ $labels.kind }} jobs have failed"}

      # One such day is normal during a large backfill.
      - alert: TagtideQuotaShort
        expr: >-
          max_over_time(tagtide_source_paused{cause="quota"}[1d]) == 1
          and max_over_time(tagtide_source_paused{cause="quota"}[1d] offset 1d) == 1
          and max_over_time(tagtide_source_paused{cause="quota"}[1d] offset 2d) == 1
        labels: {severity: warning}
        annotations: {summary: "Work has had to wait for quota on three days in a row"}

      # A pause ends for a moment at each new try.
      - alert: TagtideSourceBlocked
        expr: max_over_time(tagtide_source_paused{cause="blocked"}[15m]) == 1
        for: 1d
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.source }} has been blocked for a day"}

      - alert: TagtideTrendsStale
        expr: min without (origin) (tagtide_snapshot_age_seconds) > 7 * 86400
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "The newest trends are over a week old"}

      - alert: TagtideModelStale
        expr: tagtide_model_age_seconds{state="outdated"} > ignoring (state) tagtide_retrain_after_seconds
        for: 2d
        labels: {severity: warning}
        annotations: {summary: "A channel's model has been due for training for two days"}
