image:
  repository: ""  # Required: where you pushed the image of docker/Dockerfile.
  tag: ""  # Default: the chart's appVersion.
  pullSecrets: []  # As in [{name: my-registry}].

# A Secret with the files that deploy/make-secrets.sh writes.
secretName: bakefarm

coordinator:
  # A second coordinator. The two share a volume, so its storage class must offer ReadWriteMany.
  standby: false
  serviceType: ClusterIP
  hostNames: []  # Names from outside the cluster by which the dashboard is opened.
  extraArgs: []  # As in [--keep-jobs=30d].
  storage:
    size: 200Gi
    className: ""  # Default: the cluster's.
  resources:
    requests: {cpu: 2, memory: 8Gi}
  nodeSelector: {}
  tolerations: []

workers:
  threads: 8  # Each worker asks for this many CPUs.
  memory: 8Gi
  cacheGiB: 4
  replicas: 2  # If autoscaling is off.
  autoscaling:
    enabled: true  # Needs KEDA.
    prometheusUrl: ""  # Required: the Prometheus that scrapes the coordinators.
    minReplicas: 0
    maxReplicas: 50
    tasksPerThread: 2  # Waiting or running, before another worker is added.
  nodeSelector: {}
  tolerations: []

redis:
  image: redis:8
  resources:
    requests: {cpu: 250m, memory: 256Mi}

serviceMonitor:
  enabled: true  # Needs the Prometheus Operator.
  labels: {}  # Those by which your Prometheus selects monitors.
