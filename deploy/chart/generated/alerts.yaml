apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: fleetgate
  namespace: fleetgate
  labels:
    app.kubernetes.io/name: fleetgate
    app.kubernetes.io/component: webhook
spec:
  groups:
    - name: fleetgate
      rules:
        - alert: FleetgateDown
          expr: absent(up{job="fleetgate"} == 1)
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: No replica of fleetgate answers.
            description: Edits under packs that fail closed are refused, and the rest go unchecked.
        - alert: FleetgateCertificateExpiring
          expr: min(fleetgate_certificate_expiry_timestamp_seconds) - time() < 7 * 86400
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: The serving certificate expires within a week.
            description: Renewal is not working. The log of fleetgate, or of the certificate's issuer, says why.
        # Reading KubeFed's Secrets is optional.
        - alert: FleetgateStateUnreadable
          expr: min by (resource) (fleetgate_state_readable{resource!="secrets"}) == 0
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: fleetgate cannot watch {{ $labels.resource }}.
            description: Rules that read it are skipped or fail closed. Compare its RBAC with `fleetgate manifests`.
        - alert: FleetgateRuleCrashing
          expr: sum by (rule) (increase(fleetgate_rules_skipped_total{cause="crash"}[15m])) > 0
          labels: { severity: warning }
          annotations:
            summary: The rule {{ $labels.rule }} throws.
            description: The log has the error. Set the rule to `off` in the config until it is fixed.
        - alert: FleetgateRejectingRequests
          expr: sum by (code) (rate(fleetgate_requests_rejected_total[5m])) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: fleetgate keeps answering with HTTP {{ $labels.code }}.
            description: To the API server each is a failed call. The log names the client and the limit.
        - alert: FleetgateSlow
          expr: histogram_quantile(0.99, sum by (le) (rate(fleetgate_review_duration_seconds_bucket[5m]))) > 0.5
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: One review in a hundred takes over half a second.
            description: Slow reviews wait on the API server, for a live read or a permission check.
