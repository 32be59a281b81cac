{{- if .Values.serviceMonitor.enabled }}
{{- range $name := include "bakefarm.coordinators" . | splitList " " }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels: {{ merge (include "bakefarm.labels" (list $ "coordinator") | fromYaml) $.Values.serviceMonitor.labels | toJson }}
spec:
  selector:
    matchLabels: {bakefarm/coordinator: {{ $name }}}
  endpoints:
    - port: https
      scheme: https
      interval: 15s
      tlsConfig:
        serverName: {{ $name }}
        ca:
          secret: {name: {{ quote $.Values.secretName }}, key: ca.crt}
      relabelings:
        - {targetLabel: job, replacement: {{ include "bakefarm.name" $ }}-coordinator}
{{- end }}
{{- end }}
