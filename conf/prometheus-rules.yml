# Alert rules for a scrape job named "cleopatra". See docs/prometheus.md.
groups:
  - name: cleopatra
    rules:
      - alert: CleopatraDown
        expr: up{job="cleopatra"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "cleopatra on {{ $labels.instance }} does not answer"
          description: Nothing watches the site meanwhile.

      - alert: CleopatraNotCaughtUp
        expr: cleopatra_caught_up == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "cleopatra on {{ $labels.instance }} is behind its logs"
          description: /v1/status has the lag of each source, and warnings.

      # A few stray lines on a quiet site are no cause to wake anyone.
      - alert: CleopatraRejectsLines
        expr: >-
          sum without (outcome) (increase(cleopatra_lines_total{outcome="rejected"}[15m]) >= 20)
          / sum without (outcome) (increase(cleopatra_lines_total[15m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the log lines do not parse"
          description: The log's format may have changed. /v1/status has an example of each reason.

      - alert: CleopatraJobFailing
        expr: cleopatra_job_failing == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The step {{ $labels.step }} keeps failing on {{ $labels.instance }}"
          description: The warnings of /v1/status give the cause.

      - alert: CleopatraSourceUnreadable
        expr: cleopatra_source_problem == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source }} cannot be read"
          description: /v1/status names the problem.

      # The daemon knows each source's usual hours, so a quiet night does not raise this.
      - alert: CleopatraSourceSilent
        expr: cleopatra_open_alerts{kind="source_silent"} > 0
        labels: {severity: warning}
        annotations:
          summary: A log or a sender has stopped giving lines
          description: /v1/alerts says which, and since when.

      - alert: CleopatraOpenAlert
        expr: cleopatra_open_alerts{kind!="source_silent"} > 0
        labels: {severity: critical}
        annotations:
          summary: "The site has an open alert of the kind {{ $labels.kind }}"
          description: /v1/alerts says which pages, and since when.

      - alert: CleopatraWebhookFailing
        expr: cleopatra_webhook_failing == 1 and cleopatra_webhook_pending_messages > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Messages from {{ $labels.instance }} do not reach the webhook"
          description: /v1/status has the last failure.
