# Prometheus rules for nodes that are scraped as the job "remora". See docs/operate/endpoint.md.
groups:
  - name: remora
    rules:
      - alert: RemoraNodeDown
        expr: up{job="remora"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer. If it has died, the buffers that only it held are lost."

      # A silent node stays a member while it holds buffers. `remora recover` gives it up.
      - alert: RemoraNodeCutOff
        expr: remora_node_unreachable > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot reach {{ $value }} of its cluster's nodes."

      # It takes each job for one cluster.
      - alert: RemoraClusterSplit
        expr: remora_node_members < on (job) group_left count by (job) (remora_node_members)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is in a cluster of {{ $value }}, but more nodes run."

      - alert: RemoraNodeNearlyFull
        expr: remora_node_used_bytes / remora_node_capacity_bytes > 0.9
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is {{ $value | humanizePercentage }} full."

      # One interrupted client fails a few operations, which have left the window before it fires.
      - alert: RemoraOperationsFail
        expr: rate(remora_failures_total[5m]) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Operations on {{ $labels.instance }} keep failing with {{ $labels.reason }}."

      # A path that has failed rests for a minute at most, and is then tried again.
      - alert: RemoraPathDown
        expr: remora_paths{state="down"} > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Path {{ $labels.path }} of {{ $labels.instance }} is down to {{ $value }} of its peers."

      # Delete it where nodes or clients are meant to use TCP.
      - alert: RemoraBypassesRdma
        expr: increase(remora_fallbacks_total{skipped="verbs"}[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has connected over TCP in place of RDMA. Its log says why."
