{{/* Returns the output of `fleetgate manifests --helm-values` as JSON. Default: generated/values.yaml. */}}
{{- define "fleetgate.generated" -}}
{{- $shipped := (.Files.Get "generated/values.yaml" | fromYaml).generated }}
{{- $generated := .Values.generated | default $shipped }}
{{- if ne $generated.version $shipped.version }}
{{- fail (printf "these values are for the rules of fleetgate %s, and this chart is for %s: run `fleetgate manifests --config FILE --helm-values` again with this version, and pass its output with -f" $generated.version $shipped.version) }}
{{- end }}
{{- toJson $generated }}
{{- end }}

{{/* Returns `generated.config` merged with the `config` value, as JSON. An invalid config fails the rendering. */}}
{{- define "fleetgate.config" -}}
{{- $generated := include "fleetgate.generated" . | fromJson }}
{{- $changes := deepCopy (.Values.config | default dict) }}
{{- include "fleetgate.dropNulls" (pick $changes "rules" "packs") }}
{{- /* Helm reads YAML 1.1, in which the mode `off` is false. */}}
{{- range $rule, $mode := $changes.rules }}
{{- if eq (toString $mode) "false" }}{{ $_ := set $changes.rules $rule "off" }}{{ end }}
{{- end }}
{{- include "fleetgate.checkNames" (dict "config" $changes "generated" $generated) }}

{{- $original := fromYaml $generated.config }}
{{- $config := deepCopy $original }}
{{- range $key, $value := $changes }}
{{- if kindIs "map" $value }}
{{- if $value }}{{ $_ := set $config $key (mergeOverwrite (get $config $key | default dict) $value) }}{{ end }}
{{- else if not (kindIs "invalid" $value) }}{{ $_ := set $config $key $value }}
{{- end }}
{{- end }}

{{- $remedy := "put the whole config in a file, run `fleetgate manifests --config FILE --helm-values > generated-values.yaml`, and pass `-f generated-values.yaml --set config=null`" }}
{{- if ne (include "fleetgate.settings" (list $config "mode" "controllers")) (include "fleetgate.settings" (list $original "mode" "controllers")) }}
{{- fail (print "config.packs, config.customRules and config.modules decide the webhooks and RBAC: " $remedy) }}
{{- end }}
{{- if and $generated.closedPacks (ne (toJson (omit $config "check")) (toJson (omit $original "check"))) }}
{{- fail (printf "with failurePolicy Fail (%s), modes, exemptions and controllers decide the webhooks too: %s" (join ", " $generated.closedPacks) $remedy) }}
{{- end }}
{{- toJson $config }}
{{- end }}

{{/* Arguments: a config, then the pack keys to omit. Returns the settings that a replica reads only at startup. */}}
{{- define "fleetgate.settings" -}}
{{- $config := first . }}
{{- $packs := dict }}
{{- range $name, $settings := deepCopy ($config.packs | default dict) }}
{{- range rest $ }}{{ $_ := unset $settings . }}{{ end }}
{{- if $settings }}{{ $_ := set $packs $name $settings }}{{ end }}
{{- end }}
{{- list $packs ($config.customRules | default list) ($config.modules | default list) | toJson }}
{{- end }}

{{/* Validates that the packs and rules in `.config` exist. values.schema.json validates its structure. */}}
{{- define "fleetgate.checkNames" -}}
{{- range $name, $_ := .config.packs }}
{{- if not (has $name $.generated.packNames) }}
{{- fail (printf "config.packs: unknown pack %q; the packs are %s" $name (join ", " $.generated.packNames)) }}
{{- end }}
{{- end }}
{{- range $pattern, $_ := .config.rules }}
{{- include "fleetgate.checkRule" (dict "at" "rules" "pattern" $pattern "ids" $.generated.ruleIds) }}
{{- end }}
{{- range $index, $exemption := .config.exemptions }}
{{- range $exemption.rules }}
{{- include "fleetgate.checkRule" (dict "at" (printf "exemptions[%d].rules" $index) "pattern" . "ids" $.generated.ruleIds) }}
{{- end }}
{{- end }}
{{- end }}

{{- define "fleetgate.checkRule" -}}
{{- $known := has .pattern .ids }}
{{- if hasSuffix "*" .pattern }}
{{- range .ids }}{{ $known = or $known (hasPrefix (trimSuffix "*" $.pattern) .) }}{{ end }}
{{- end }}
{{- if not $known }}
{{- fail (printf "config.%s: unknown rule %q; fleetgate rules lists them" .at .pattern) }}
{{- end }}
{{- end }}

{{/* `--set KEY=null` removes a value, but Helm may keep the null in the values. */}}
{{- define "fleetgate.dropNulls" -}}
{{- range $key, $value := . }}
{{- if kindIs "invalid" $value }}{{ $_ := unset $ $key }}
{{- else if kindIs "map" $value }}{{ include "fleetgate.dropNulls" $value }}
{{- end }}
{{- end }}
{{- end }}
