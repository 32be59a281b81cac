{{- $name := print (include "bakefarm.name" .) "-redis" }}
{{- $labels := include "bakefarm.labels" (list . "redis") }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: redis, port: 6379}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- $labels | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "bakefarm.labels" (list . "coordinator") | nindent 14 }}
---
# It keeps nothing on disk, as the coordinators' data folder is the truth.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      {{- include "bakefarm.pod" . | nindent 6 }}
      containers:
        - name: redis
          image: {{ quote .Values.redis.image }}
          {{- include "bakefarm.container" . | nindent 10 }}
          command: [redis-server]
          args: ["/secrets/redis.conf", "--bind", "0.0.0.0", "--port", "6379", "--save", ""]
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            tcpSocket: {port: redis}
            periodSeconds: 5
          resources: {{ toJson .Values.redis.resources }}
          volumeMounts:
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        {{- include "bakefarm.secrets" (list . "redis.conf") | nindent 8 }}
