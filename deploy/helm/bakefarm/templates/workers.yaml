{{- $labels := include "bakefarm.labels" (list . "worker") }}
{{- $values := .Values.workers }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "bakefarm.name" . }}-worker
  labels: {{- $labels | nindent 4 }}
spec:
  {{- if not $values.autoscaling.enabled }}
  replicas: {{ $values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      {{- include "bakefarm.pod" . | nindent 6 }}
      nodeSelector: {{ toJson $values.nodeSelector }}
      tolerations: {{ toJson $values.tolerations }}
      containers:
        - name: worker
          image: {{ include "bakefarm.image" . | quote }}
          {{- include "bakefarm.container" . | nindent 10 }}
          args:
            - worker
            - --coordinator={{ include "bakefarm.addresses" . }}
            - --threads={{ $values.threads }}
            - --cache=/cache
            - --cache-size={{ $values.cacheGiB }}GiB
            - --token-file=/secrets/worker-token
            - --tls-ca=/secrets/ca.crt
          resources:
            requests:
              cpu: {{ $values.threads }}
              memory: {{ $values.memory }}
              ephemeral-storage: {{ add1 $values.cacheGiB }}Gi
            limits:
              memory: {{ $values.memory }}
          volumeMounts:
            - {name: cache, mountPath: /cache}
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - name: cache
          emptyDir: {}
        {{- include "bakefarm.secrets" (list . "worker-token" "ca.crt") | nindent 8 }}
