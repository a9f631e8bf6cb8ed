# promtool test rules ops/alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: a backlog that stands still fires, and one that shrinks does not
    interval: 1m
    input_series:
      - {series: 'tagtide_backlog_jobs{kind="rank"}', values: 500x120}
      - {series: 'tagtide_backlog_age_seconds{kind="rank"}', values: 0+60x120}
      - {series: 'tagtide_backlog_jobs{kind="captions"}', values: 20000-30x120}
      - {series: 'tagtide_backlog_age_seconds{kind="captions"}', values: 0+60x120}
    alert_rule_test:
      - {eval_time: 50m, alertname: TagtideWorkStalled}
      - eval_time: 70m
        alertname: TagtideWorkStalled
        exp_alerts:
          - exp_labels: {kind: rank, severity: critical}
            exp_annotations: {summary: The rank jobs are overdue and are not getting fewer}

  - name: a block fires after a day, although it lifts for each new try
    interval: 5m
    input_series:
      - {series: 'tagtide_source_paused{source="captions",cause="blocked"}', values: 1x100 0 1x100 0 1x100}
      - {series: 'tagtide_source_paused{source="trends",cause="blocked"}', values: 1x20 0x290}
    alert_rule_test:
      - eval_time: 25h
        alertname: TagtideSourceBlocked
        exp_alerts:
          - exp_labels: {source: captions, cause: blocked, severity: warning}
            exp_annotations: {summary: captions has been blocked for a day}

  - name: only a model with something to learn can be stale
    interval: 5m
    input_series:
      - {series: 'tagtide_model_age_seconds{state="current"}', values: 9000000x700}
      - {series: 'tagtide_model_age_seconds{state="outdated"}', values: 700000x700}
      - {series: tagtide_retrain_after_seconds, values: 604800x700}
    alert_rule_test:
      - {eval_time: 1d, alertname: TagtideModelStale}
      - eval_time: 49h
        alertname: TagtideModelStale
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: A channel's model has been due for training for two days}
