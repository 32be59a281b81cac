{{- $scaling := .Values.workers.autoscaling }}
{{- if $scaling.enabled }}
{{- $farm := include "bakefarm.name" . }}
{{- $series := printf "{namespace=%q,job=\"%s-coordinator\"}" .Release.Namespace $farm }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $farm }}-worker
  labels: {{- include "bakefarm.labels" (list . "worker") | nindent 4 }}
spec:
  scaleTargetRef: {name: {{ $farm }}-worker}
  minReplicaCount: {{ $scaling.minReplicas }}
  maxReplicaCount: {{ $scaling.maxReplicas }}
  pollingInterval: 10
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ required "set workers.autoscaling.prometheusUrl, or workers.autoscaling.enabled=false" $scaling.prometheusUrl | quote }}
        # Running tasks count too, or a farm that keeps up with its queue would lose its workers.
        query: max(bakefarm_tasks_waiting{{ $series }} + bakefarm_tasks_running{{ $series }})
        threshold: {{ mulf .Values.workers.threads $scaling.tasksPerThread | quote }}
        # No data means no leader or no scrape, not an empty queue.
        ignoreNullValues: "false"
{{- end }}
