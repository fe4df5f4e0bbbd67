# docs/monitoring.md says what to do about each alert.
groups:
  - name: l1l2
    rules:
      - alert: L1l2RedisUnreachable
        expr: l1l2_shards_down > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach {{ $value }} shards, so reads fall back to the source."

      - alert: L1l2Unconfirmed
        expr: l1l2_confirmation_age_seconds > 5
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Redis has not confirmed the L1 of {{ $labels.instance }} for {{ $value | humanizeDuration }}."

      - alert: L1l2InvalidationsQueued
        expr: l1l2_invalidations_queued > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} holds invalidations that other nodes have not heard of. A restart would lose them."

      - alert: L1l2MirrorQueued
        expr: l1l2_mirror_invalidations_queued > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} holds invalidations that its mirror has not heard of. A restart would lose them."

      - alert: L1l2LoadsFailing
        expr: >-
          sum by (namespace, cache) (rate(l1l2_loads_total{result="failure"}[5m]))
          / sum by (namespace, cache) (rate(l1l2_loads_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the loads of {{ $labels.namespace }}/{{ $labels.cache }} fail."

      - alert: L1l2LoadsRejected
        expr: sum by (namespace, cache) (rate(l1l2_loads_total{result="rejected"}[1m])) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.cache }} refuses loads to protect its source."

      - alert: L1l2EncodeFailures
        expr: >-
          sum by (namespace, cache) (increase(l1l2_codec_failures_total{operation="encode"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.cache }} has values that it cannot write to Redis."

      - alert: L1l2AuditMismatch
        expr: sum by (namespace, cache) (increase(l1l2_audit_mismatches_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.cache }} held a value that differs from the source."

      - alert: L1l2OutboxLagging
        expr: min by (namespace, table) (l1l2_outbox_lag_seconds) > 5
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Invalidations for {{ $labels.namespace }} have waited in the outbox for {{ $value | humanizeDuration }}."

      - alert: L1l2OutboxMalformed
        expr: sum by (namespace, table) (increase(l1l2_outbox_malformed_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has malformed rows. Their error column says why."
