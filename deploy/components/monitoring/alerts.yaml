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
        # Not `up`: Prometheus also scrapes the replicas that are not ready.
        - alert: FleetgateDown
          expr: absent(fleetgate_ready == 1)
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: No replica of fleetgate is ready.
            description: Writes are not validated, or are denied under a pack that fails closed. Run `fleetgate status`.
        - alert: FleetgateReplicaNotReady
          expr: count(up{job="fleetgate"} == 0 or fleetgate_ready == 0)
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: A replica of fleetgate does not start, or stays unready.
            description: A new replica exits on an invalid config, while the old ones keep theirs. Run `fleetgate status`.
        # The API server creates a series at its first failure, which `increase` misses. The second operand detects it
        # for an API server that was already being scraped.
        - alert: FleetgateFailingOpen
          expr: |
            sum by (name) (
              increase(apiserver_admission_webhook_fail_open_count{name=~".+[.]fleetgate[.]dev", name!="status.fleetgate.dev"}[10m]) > 0
              or (
                apiserver_admission_webhook_fail_open_count{name=~".+[.]fleetgate[.]dev", name!="status.fleetgate.dev"}
                unless apiserver_admission_webhook_fail_open_count offset 10m
              ) and on (job, instance) up offset 10m == 1
            )
          labels: { severity: warning }
          annotations:
            summary: The API server could not call {{ $labels.name }}, and admitted writes unchecked.
            description: Run `fleetgate status` for the cause, and `fleetgate audit` for what got in.
        - alert: FleetgateConfigInvalid
          expr: max by (problem) (fleetgate_config_problem{problem!="restart-needed"}) == 1
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: fleetgate cannot use its config file ({{ $labels.problem }}).
            description: Running replicas keep the last valid config, and new ones use the installed one. The log has the error.
        - alert: FleetgateRestartNeeded
          expr: max(fleetgate_config_problem{problem="restart-needed"}) == 1
          for: 30m
          labels: { severity: warning }
          annotations:
            summary: A change to the config of fleetgate needs a restart.
            description: Packs, customRules and modules are read only at the start. Apply the new manifests, then restart the replicas.
        - alert: FleetgateRulesUnreached
          expr: max(fleetgate_routing_problems) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: The API server does not send fleetgate what its rules need.
            description: The webhook entries do not match the config, or a rule names a resource that is not served. Run `fleetgate status`.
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
