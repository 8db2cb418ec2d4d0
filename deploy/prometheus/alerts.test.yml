# promtool test rules alerts.test.yml
# Samples are a minute apart. Each case is quiet at first, and then fires.
rule_files:
  - alerts.yml

tests:
  - name: nothing is scraped
    interval: 1m
    input_series:
      - {series: 'newsloom_ready{collection="a", service="gateway"}', values: 1x10 stale}
    alert_rule_test:
      - {alertname: NewsloomSilent, eval_time: 10m}
      - alertname: NewsloomSilent
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No Newsloom process is being scraped.

  - name: one replica goes, and then the last
    interval: 1m
    input_series:
      - {series: 'newsloom_ready{collection="a", service="topics", instance="1"}', values: 1x5 stale}
      - {series: 'newsloom_ready{collection="a", service="topics", instance="2"}', values: 1x20 stale}
      - {series: 'newsloom_ready{collection="a", service="gateway"}', values: 1x90}
    alert_rule_test:
      - {alertname: NewsloomServiceDown, eval_time: 15m}
      - alertname: NewsloomServiceDown
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: critical, collection: a, service: topics}
            exp_annotations:
              summary: topics has no ready replica.

  - name: a service never started
    interval: 1m
    input_series:
      - {series: 'newsloom_ready{collection="a", service="gateway"}', values: 1x10}
      - {series: 'newsloom_ready{collection="a", service="segmentation"}', values: 1x10}
      - {series: 'newsloom_ready{collection="a", service="translation"}', values: 1x10}
      - {series: 'newsloom_ready{collection="a", service="vectorization"}', values: 1x10}
      - {series: 'newsloom_ready{collection="a", service="clustering"}', values: 1x10}
      - {series: 'newsloom_ready{collection="a", service="topics"}', values: 1x10}
    alert_rule_test:
      - {alertname: NewsloomServiceMissing, eval_time: 3m}
      - alertname: NewsloomServiceMissing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, collection: a}
            exp_annotations:
              summary: Only 6 of the 7 services have been seen in the past day.

  - name: a standby takes over, and later none does
    interval: 1m
    input_series:
      - {series: 'newsloom_leader{collection="a", service="clustering", instance="1"}', values: 1x3 0x20}
      - {series: 'newsloom_leader{collection="a", service="clustering", instance="2"}', values: 0x4 1x5 0x10}
    alert_rule_test:
      - {alertname: NewsloomNoLeader, eval_time: 9m}
      - alertname: NewsloomNoLeader
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, collection: a, service: clustering}
            exp_annotations:
              summary: No replica of clustering is deciding.

  - name: an idle system is well, but not one that has work and stands still
    interval: 1m
    input_series:
      - {series: 'newsloom_consumer_lag{collection="a", service="translation"}', values: 0x20 3x20}
      - {series: 'newsloom_position{collection="a", service="topics"}', values: 70x40}
    alert_rule_test:
      - {alertname: NewsloomStalled, eval_time: 20m}
      - alertname: NewsloomStalled
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical, collection: a}
            exp_annotations:
              summary: Stories are waiting, and none is getting its topic.

  - name: a backlog that shrinks is well, but not one that grows
    interval: 1m
    input_series:
      - {series: 'newsloom_consumer_lag{collection="a", service="segmentation"}', values: 5000-100x30 2000+100x30}
    alert_rule_test:
      - {alertname: NewsloomFallingBehind, eval_time: 30m}
      - alertname: NewsloomFallingBehind
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning, collection: a, service: segmentation}
            exp_annotations:
              summary: The backlog of segmentation keeps growing.

  - name: the queue fills
    interval: 1m
    input_series:
      - {series: 'newsloom_queue_fill_ratio{collection="a", service="gateway"}', values: 0.5x10 0.9x10}
    alert_rule_test:
      - {alertname: NewsloomQueueFilling, eval_time: 10m}
      - alertname: NewsloomQueueFilling
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, collection: a}
            exp_annotations:
              summary: The submit queue is 90% full.

  - name: stories start to take long
    interval: 1m
    input_series:
      - {series: 'newsloom_assignment_latency_seconds_bucket{collection="a", le="15"}', values: 0+100x20 2050+50x30}
      - {series: 'newsloom_assignment_latency_seconds_bucket{collection="a", le="60"}', values: 0+100x51}
      - {series: 'newsloom_assignment_latency_seconds_bucket{collection="a", le="+Inf"}', values: 0+100x51}
    alert_rule_test:
      - {alertname: NewsloomSlow, eval_time: 20m}
      - alertname: NewsloomSlow
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning, collection: a}
            exp_annotations:
              summary: Over 1% of stories wait more than 15 seconds for their topic.

  - name: one crash is enough
    interval: 1m
    input_series:
      - {series: 'newsloom_rejections_total{collection="a", service="translation", cause="crash"}', values: 0x10 1x10}
      - {series: 'newsloom_rejections_total{collection="a", service="gateway", cause="invalid"}', values: 0+1x20}
    alert_rule_test:
      - {alertname: NewsloomStoryCrashedStage, eval_time: 10m}
      - alertname: NewsloomStoryCrashedStage
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, collection: a, service: translation}
            exp_annotations:
              summary: A story crashed translation and was rejected.

  - name: a few invalid stories are usual
    interval: 1m
    input_series:
      - {series: 'newsloom_rejections_total{collection="a", service="gateway", cause="invalid"}', values: 0+1x40 90+50x40}
      - {series: 'newsloom_stories_total{collection="a", service="clustering"}', values: 0+100x80}
    alert_rule_test:
      - {alertname: NewsloomManyInvalidStories, eval_time: 40m}
      - alertname: NewsloomManyInvalidStories
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: warning, collection: a}
            exp_annotations:
              summary: More than one story is refused for every twenty that pass.

  - name: clients' mistakes are no failure of ours
    interval: 1m
    input_series:
      - {series: 'newsloom_grpc_requests_total{collection="a", service="linking", code="NOT_FOUND"}', values: 0+100x40}
      - {series: 'newsloom_grpc_requests_total{collection="a", service="linking", code="INTERNAL"}', values: 0x20 20+20x20}
    alert_rule_test:
      - {alertname: NewsloomCallsFailing, eval_time: 20m}
      - alertname: NewsloomCallsFailing
        eval_time: 38m
        exp_alerts:
          - exp_labels: {severity: warning, collection: a, service: linking}
            exp_annotations:
              summary: Over 5% of calls to linking fail on the server's side.

  - name: a blip on the bus passes, and an outage does not
    interval: 1m
    input_series:
      - {series: 'newsloom_bus_errors_total{collection="a", service="topics"}', values: 0x3 5x15 10+5x10}
    alert_rule_test:
      - {alertname: NewsloomBusErrors, eval_time: 10m}
      - alertname: NewsloomBusErrors
        eval_time: 29m
        exp_alerts:
          - exp_labels: {severity: critical, collection: a}
            exp_annotations:
              summary: Calls on NATS keep failing.

  - name: a process keeps dying
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{instance="p1"}', values: 1x5 2x20 3 4 5 6x5}
      - {series: 'newsloom_ready{collection="a", instance="p1"}', values: 0x40}
    alert_rule_test:
      - {alertname: NewsloomRestarting, eval_time: 10m}
      - alertname: NewsloomRestarting
        eval_time: 32m
        exp_alerts:
          - exp_labels: {severity: warning, instance: p1}
            exp_annotations:
              summary: p1 has restarted 4 times in 15 minutes.
