{{- /* Not kubeVersion in Chart.yaml, which Helm does not check for a subchart. */}}
{{- if semverCompare "<1.30.0-0" .Capabilities.KubeVersion.Version }}
{{- fail (printf "fleetgate needs Kubernetes 1.30 or later, and this cluster runs %s" .Capabilities.KubeVersion.Version) }}
{{- end }}
