# promtool test rules deploy/alerts-test.yaml
# In each test, the node "a" has the trouble and "b" only comes near it.
rule_files: [alerts.yaml]
tests:
  - name: a node is down after more than one missed scrape
    interval: 1m
    input_series:
      - { series: 'up{job="remora", instance="a"}', values: 1 0 0 }
      - { series: 'up{job="remora", instance="b"}', values: 1 1 0 }
      - { series: 'up{job="other", instance="c"}', values: 0 0 0 }
    alert_rule_test:
      - alertname: RemoraNodeDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, job: remora, instance: a }
            exp_annotations: { summary: "a does not answer. If it has died, the buffers that only it held are lost." }

  - name: a node is cut off when the silent members are not removed
    interval: 1m
    input_series:
      - { series: 'remora_node_unreachable{instance="a"}', values: 0 2 2 2 }
      - { series: 'remora_node_unreachable{instance="b"}', values: 0 0 0 1 }
    alert_rule_test:
      - alertname: RemoraNodeCutOff
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations: { summary: "a cannot reach 2 of its cluster's nodes." }

  - name: a cluster is split when it has fewer members than its job has nodes
    interval: 1m
    input_series:
      - { series: 'remora_node_members{job="remora", instance="a"}', values: 1+0x6 }
      - { series: 'remora_node_members{job="remora", instance="b"}', values: 2 2 2 2 1 1 1 }
      - { series: 'remora_node_members{job="other", instance="c"}', values: 1+0x6 }
    alert_rule_test:
      - alertname: RemoraClusterSplit
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, job: remora, instance: a }
            exp_annotations: { summary: "a is in a cluster of 1, but more nodes run." }

  - name: a node is nearly full above nine tenths
    interval: 1m
    input_series:
      - { series: 'remora_node_used_bytes{instance="a"}', values: 95+0x10 }
      - { series: 'remora_node_used_bytes{instance="b"}', values: 90+0x10 }
      - { series: 'remora_node_capacity_bytes{instance="a"}', values: 100+0x10 }
      - { series: 'remora_node_capacity_bytes{instance="b"}', values: 100+0x10 }
    alert_rule_test:
      - alertname: RemoraNodeNearlyFull
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: "a is 95% full." }

  - name: failures that go on fire, and one burst does not
    interval: 1m
    input_series:
      - { series: 'remora_failures_total{instance="a", reason="timeout"}', values: 0+1x20 }
      - { series: 'remora_failures_total{instance="b", reason="timeout"}', values: 0+0x17 4 4 4 }
    alert_rule_test:
      - alertname: RemoraOperationsFail
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, reason: timeout }
            exp_annotations: { summary: "Operations on a keep failing with timeout." }

  - name: a path that stays down fires, and one that comes back does not
    interval: 1m
    input_series:
      - { series: 'remora_paths{instance="a", path="1", state="down"}', values: 0 2+0x6 }
      - { series: 'remora_paths{instance="a", path="0", state="up"}', values: 2+0x7 }
      - { series: 'remora_paths{instance="b", path="1", state="down"}', values: 1 1 1 0 1 1 1 1 }
    alert_rule_test:
      - alertname: RemoraPathDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, path: "1", state: down }
            exp_annotations: { summary: "Path 1 of a is down to 2 of its peers." }

  - name: skipping verbs fires, and skipping shared memory does not
    interval: 1m
    input_series:
      - { series: 'remora_fallbacks_total{instance="a", skipped="verbs"}', values: 0 0 1 }
      - { series: 'remora_fallbacks_total{instance="b", skipped="shm"}', values: 0 0 1 }
    alert_rule_test:
      - alertname: RemoraBypassesRdma
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, skipped: verbs }
            exp_annotations: { summary: "a has connected over TCP in place of RDMA. Its log says why." }
