# docs/monitoring.md says what to do for each.
groups:
  - name: newsloom
    rules:
      - alert: NewsloomSilent
        expr: absent(newsloom_ready)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No Newsloom process is being scraped.

      # A stopped replica leaves service discovery, so the past day says what should be there.
      - alert: NewsloomServiceDown
        expr: |
          group by (collection, service) (last_over_time(newsloom_ready[1d]))
          unless max by (collection, service) (newsloom_ready) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service }} has no ready replica."

      - alert: NewsloomServiceMissing
        expr: |
          count by (collection) (
            group by (collection, service) (last_over_time(newsloom_ready[1d]))
          ) < 7
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Only {{ $value }} of the 7 services have been seen in the past day.

      - alert: NewsloomNoLeader
        expr: max by (collection, service) (newsloom_leader) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.service }} is deciding.

      - alert: NewsloomStalled
        expr: |
          max by (collection) (min_over_time(newsloom_consumer_lag[5m])) > 0
          and
          max by (collection) (changes(newsloom_position{service="topics"}[5m])) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Stories are waiting, and none is getting its topic.

      - alert: NewsloomFallingBehind
        expr: |
          max by (collection, service) (min_over_time(newsloom_consumer_lag[5m])) > 100
          and
          max by (collection, service) (deriv(newsloom_consumer_lag[10m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The backlog of {{ $labels.service }} keeps growing.

      - alert: NewsloomQueueFilling
        expr: max by (collection) (newsloom_queue_fill_ratio) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The submit queue is {{ $value | humanizePercentage }} full.

      - alert: NewsloomSlow
        expr: |
          histogram_quantile(0.99,
            sum by (collection, le) (rate(newsloom_assignment_latency_seconds_bucket[5m]))
          ) > 15
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of stories wait more than 15 seconds for their topic.

      - alert: NewsloomStoryCrashedStage
        expr: sum by (collection, service) (increase(newsloom_rejections_total{cause="crash"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A story crashed {{ $labels.service }} and was rejected.

      - alert: NewsloomManyInvalidStories
        expr: |
          sum by (collection) (rate(newsloom_rejections_total{cause="invalid"}[15m]))
          > 0.05 * (
            sum by (collection) (rate(newsloom_stories_total{service="clustering"}[15m]))
            or 0 * group by (collection) (newsloom_ready)
          )
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: More than one story is refused for every twenty that pass.

      - alert: NewsloomCallsFailing
        expr: |
          sum by (collection, service) (rate(
            newsloom_grpc_requests_total{code=~"UNKNOWN|INTERNAL|UNAVAILABLE|DATA_LOSS"}[5m]
          )) > 0.05 * sum by (collection, service) (rate(newsloom_grpc_requests_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of calls to {{ $labels.service }} fail on the server's side.

      - alert: NewsloomBusErrors
        expr: sum by (collection) (rate(newsloom_bus_errors_total[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Calls on NATS keep failing.

      - alert: NewsloomRestarting
        expr: changes(process_start_time_seconds[15m]) > 3 and on (job, instance) last_over_time(newsloom_ready[15m])
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has restarted {{ $value }} times in 15 minutes."
