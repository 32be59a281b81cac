# A farm is one Prometheus job that scrapes all its coordinators, named like bakefarm-coordinator.
groups:
  - name: bakefarm
    rules:
      - alert: BakefarmHasNoLeader
        expr: |
          (group by (job) (up{job=~".*bakefarm.*-coordinator"}) unless max by (job) (bakefarm_leader) == 1)
          or absent(up{job=~".*bakefarm.*-coordinator"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No coordinator leads, so nothing is baked. Look at the coordinators and at Redis.

      - alert: BakefarmCoordinatorIsDown
        expr: up{job=~".*bakefarm.*-coordinator"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: BakefarmRedisIsDown
        expr: min by (job) (bakefarm_queue_available) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A coordinator cannot reach Redis. Tasks wait until it is back.

      - alert: BakefarmHasNoWorkers
        expr: max by (job) (bakefarm_tasks_waiting) > 0 and max by (job) (bakefarm_threads) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Tasks wait, and no worker takes any.

      - alert: BakefarmIsStalled
        expr: |
          max by (job) (bakefarm_tasks_waiting + bakefarm_tasks_running) > 0
          and max by (job) (bakefarm_threads) > 0
          and sum by (job) (increase(bakefarm_tasks_done_total[5m])) == 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: There are tasks and workers, but no result has come for 15 minutes.

      - alert: BakefarmTasksAreLost
        expr: |
          sum by (job) (rate(bakefarm_tasks_failed_total[5m]) + rate(bakefarm_leases_expired_total[5m]))
          > 0.1 * sum by (job) (rate(bakefarm_tasks_done_total[5m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than one task fails or expires for every ten done. See bakefarm workers list.

      - alert: BakefarmWorkerIsQuarantined
        expr: max by (job) (bakefarm_workers{state="quarantined"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Workers in quarantine: {{ $value }}. See bakefarm workers list."

      - alert: BakefarmDiskIsNearlyFull
        expr: min by (job) (bakefarm_data_free_bytes) < 10 * 2^30
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The data folder has {{ $value | humanize1024 }}B left. Jobs pause when it is full."

      - alert: BakefarmLeasesAreSlow
        expr: histogram_quantile(0.99, sum by (job, le) (rate(bakefarm_lease_seconds_bucket[5m]))) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Workers wait for the coordinator. It or Redis is overloaded.
