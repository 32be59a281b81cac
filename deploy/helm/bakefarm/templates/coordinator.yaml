{{- $farm := include "bakefarm.name" . }}
{{- $labels := include "bakefarm.labels" (list . "coordinator") }}
{{- $values := .Values.coordinator }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $farm }}-data
  labels: {{- $labels | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [{{ $values.standby | ternary "ReadWriteMany" "ReadWriteOnce" }}]
  {{- with $values.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ $values.storage.size }}}
{{- range $name := include "bakefarm.coordinators" . | splitList " " }}
{{- $own := printf "%s\nbakefarm/coordinator: %s" $labels $name }}
{{- $inNamespace := print $name "." $.Release.Namespace }}
{{- $hosts := concat (list $name $inNamespace (print $inNamespace ".svc") (print $inNamespace ".svc.cluster.local")) $values.hostNames }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- $own | nindent 4 }}
spec:
  type: {{ $values.serviceType }}
  selector: {{- $own | nindent 4 }}
  ports:
    - {name: grpc, port: 7700}
    - {name: https, port: 7701}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- $own | nindent 4 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- $own | nindent 6 }}
  template:
    metadata:
      labels: {{- $own | nindent 8 }}
    spec:
      {{- include "bakefarm.pod" $ | nindent 6 }}
      nodeSelector: {{ toJson $values.nodeSelector }}
      tolerations: {{ toJson $values.tolerations }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{- $labels | nindent 20 }}
      containers:
        - name: coordinator
          image: {{ include "bakefarm.image" $ | quote }}
          {{- include "bakefarm.container" $ | nindent 10 }}
          args:
            - coordinator
            - --data=/data
            - --listen=0.0.0.0:7700
            - --http=0.0.0.0:7701
            - --http-host={{ join "," $hosts }}
            - --redis=redis://{{ $farm }}-redis:6379
            - --client-token-file=/secrets/client-token
            - --worker-token-file=/secrets/worker-token
            - --tls-cert=/secrets/tls.crt
            - --tls-key=/secrets/tls.key
            {{- range $values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: BAKEFARM_REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ quote $.Values.secretName }}, key: redis-password}
          ports:
            - {name: grpc, containerPort: 7700}
            - {name: https, containerPort: 7701}
          # Not /readyz, which a standby fails: a rollout would wait for it for ever.
          readinessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson $values.resources }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: {{ $farm }}-data}
        {{- include "bakefarm.secrets" (list $ "client-token" "worker-token" "tls.crt" "tls.key") | nindent 8 }}
{{- end }}
