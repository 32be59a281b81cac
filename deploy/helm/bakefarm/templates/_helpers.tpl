{{- define "bakefarm.name" -}}
{{ contains "bakefarm" .Release.Name | ternary .Release.Name (print "bakefarm-" .Release.Name) | trunc 48 | trimSuffix "-" }}
{{- end }}

{{/* Takes the root context and a component's name. */}}
{{- define "bakefarm.labels" -}}
app.kubernetes.io/name: bakefarm
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "bakefarm.image" -}}
{{ required "set image.repository to where you pushed the bakefarm image" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* Their names, between spaces. Each has a Service, as a caller must be able to turn from one to the other. */}}
{{- define "bakefarm.coordinators" -}}
{{ include "bakefarm.name" . }}-coordinator-0
{{- if .Values.coordinator.standby }} {{ include "bakefarm.name" . }}-coordinator-1{{ end }}
{{- end }}

{{- define "bakefarm.addresses" -}}
{{ include "bakefarm.coordinators" . | replace " " ":7700," }}:7700
{{- end }}

{{- define "bakefarm.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
terminationGracePeriodSeconds: 15
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "bakefarm.container" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* Takes the root context and the keys that a pod may see. */}}
{{- define "bakefarm.secrets" -}}
- name: secrets
  secret:
    secretName: {{ (first .).Values.secretName | quote }}
    defaultMode: 0440
    items:
      {{- range rest . }}
      - {key: {{ . }}, path: {{ . }}}
      {{- end }}
{{- end }}
