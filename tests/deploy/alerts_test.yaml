# Each case lists every alert that fires, so it also shows that the others stay quiet.
rule_files: [../../deploy/monitoring/alerts.yaml]

tests:
  - name: a busy farm with a standby, a few lost tasks and a few slow leases
    interval: 1m
    input_series:
      - {series: 'up{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_leader{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'up{job="bakefarm-coordinator",instance="b"}', values: 1+0x40}
      - {series: 'bakefarm_leader{job="bakefarm-coordinator",instance="b"}', values: 0+0x40}
      - {series: 'bakefarm_queue_available{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_tasks_waiting{job="bakefarm-coordinator",instance="a"}', values: 500+0x40}
      - {series: 'bakefarm_tasks_running{job="bakefarm-coordinator",instance="a"}', values: 16+0x40}
      - {series: 'bakefarm_threads{job="bakefarm-coordinator",instance="a"}', values: 16+0x40}
      - {series: 'bakefarm_tasks_done_total{job="bakefarm-coordinator",instance="a"}', values: 0+100x40}
      - {series: 'bakefarm_tasks_done_total{job="bakefarm-coordinator",instance="b"}', values: 0+0x40}
      - {series: 'bakefarm_tasks_failed_total{job="bakefarm-coordinator",instance="a"}', values: 0+4x40}
      - {series: 'bakefarm_leases_expired_total{job="bakefarm-coordinator",instance="a"}', values: 0+4x40}
      - {series: 'bakefarm_workers{job="bakefarm-coordinator",instance="a",state="quarantined"}', values: 0+0x40}
      - {series: 'bakefarm_workers{job="bakefarm-coordinator",instance="a",state="active"}', values: 2+0x40}
      - {series: 'bakefarm_data_free_bytes{job="bakefarm-coordinator",instance="a"}', values: 11e9+0x40}
      - {series: 'bakefarm_lease_seconds_bucket{job="bakefarm-coordinator",instance="a",le="0.25"}', values: 0+995x40}
      - {series: 'bakefarm_lease_seconds_bucket{job="bakefarm-coordinator",instance="a",le="1"}', values: 0+1000x40}
      - {series: 'bakefarm_lease_seconds_bucket{job="bakefarm-coordinator",instance="a",le="+Inf"}', values: 0+1000x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: []

  - name: an idle farm, scaled to no workers
    interval: 1m
    input_series:
      - {series: 'up{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_leader{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_tasks_waiting{job="bakefarm-coordinator",instance="a"}', values: 0+0x40}
      - {series: 'bakefarm_tasks_running{job="bakefarm-coordinator",instance="a"}', values: 0+0x40}
      - {series: 'bakefarm_threads{job="bakefarm-coordinator",instance="a"}', values: 0+0x40}
      - {series: 'bakefarm_tasks_done_total{job="bakefarm-coordinator",instance="a"}', values: 7+0x40}
      - {series: 'bakefarm_tasks_failed_total{job="bakefarm-coordinator",instance="a"}', values: 7+0x40}
      - {series: 'bakefarm_leases_expired_total{job="bakefarm-coordinator",instance="a"}', values: 7+0x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: []

  - name: the standby takes over
    interval: 1m
    input_series:
      - {series: 'up{job="bakefarm-coordinator",instance="a"}', values: 1+0x4 0+0x35}
      - {series: 'bakefarm_leader{job="bakefarm-coordinator",instance="a"}', values: 1+0x4 stale}
      - {series: 'up{job="bakefarm-coordinator",instance="b"}', values: 1+0x40}
      - {series: 'bakefarm_leader{job="bakefarm-coordinator",instance="b"}', values: 0+0x5 1+0x35}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="BakefarmCoordinatorIsDown"}', value: 1}

  - name: the only coordinator dies
    interval: 1m
    input_series:
      - {series: 'up{job="bakefarm-coordinator",instance="a"}', values: 1+0x4 0+0x35}
      - {series: 'bakefarm_leader{job="bakefarm-coordinator",instance="a"}', values: 1+0x4 stale}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="BakefarmHasNoLeader"}', value: 1}

  - name: no coordinator is even discovered
    interval: 1m
    input_series: []
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="BakefarmHasNoLeader"}', value: 1}

  - name: Redis is down, so nobody can take the lead
    interval: 1m
    input_series:
      - {series: 'up{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_leader{job="bakefarm-coordinator",instance="a"}', values: 0+0x40}
      - {series: 'bakefarm_queue_available{job="bakefarm-coordinator",instance="a"}', values: 0+0x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="BakefarmHasNoLeader"}', value: 1}
          - {labels: '{alertname="BakefarmRedisIsDown"}', value: 1}

  - name: workers never come
    interval: 1m
    input_series:
      - {series: 'up{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_leader{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_tasks_waiting{job="bakefarm-coordinator",instance="a"}', values: 9+0x40}
      - {series: 'bakefarm_tasks_running{job="bakefarm-coordinator",instance="a"}', values: 0+0x40}
      - {series: 'bakefarm_threads{job="bakefarm-coordinator",instance="a"}', values: 0+0x40}
      - {series: 'bakefarm_tasks_done_total{job="bakefarm-coordinator",instance="a"}', values: 0+0x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="BakefarmHasNoWorkers"}', value: 1}

  - name: results stop
    interval: 1m
    input_series:
      - {series: 'up{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_leader{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_tasks_waiting{job="bakefarm-coordinator",instance="a"}', values: 0+0x40}
      - {series: 'bakefarm_tasks_running{job="bakefarm-coordinator",instance="a"}', values: 3+0x40}
      - {series: 'bakefarm_threads{job="bakefarm-coordinator",instance="a"}', values: 8+0x40}
      - {series: 'bakefarm_tasks_done_total{job="bakefarm-coordinator",instance="a"}', values: 0+10x10 100+0x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 24m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 31m
        exp_samples:
          - {labels: '{alertname="BakefarmIsStalled"}', value: 1}

  - name: failures and expiries add up
    interval: 1m
    input_series:
      - {series: 'up{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_leader{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_tasks_done_total{job="bakefarm-coordinator",instance="a"}', values: 0+100x40}
      - {series: 'bakefarm_tasks_failed_total{job="bakefarm-coordinator",instance="a"}', values: 0+6x40}
      - {series: 'bakefarm_leases_expired_total{job="bakefarm-coordinator",instance="a"}', values: 0+6x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="BakefarmTasksAreLost"}', value: 1}

  - name: a worker is quarantined
    interval: 1m
    input_series:
      - {series: 'up{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_leader{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_workers{job="bakefarm-coordinator",instance="a",state="quarantined"}', values: 1+0x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="BakefarmWorkerIsQuarantined"}', value: 1}

  - name: the disk fills
    interval: 1m
    input_series:
      - {series: 'up{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_leader{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_data_free_bytes{job="bakefarm-coordinator",instance="a"}', values: 20e9-1e9x19}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="BakefarmDiskIsNearlyFull"}', value: 1}

  - name: one lease in twenty is slow
    interval: 1m
    input_series:
      - {series: 'up{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_leader{job="bakefarm-coordinator",instance="a"}', values: 1+0x40}
      - {series: 'bakefarm_lease_seconds_bucket{job="bakefarm-coordinator",instance="a",le="0.25"}', values: 0+95x40}
      - {series: 'bakefarm_lease_seconds_bucket{job="bakefarm-coordinator",instance="a",le="1"}', values: 0+100x40}
      - {series: 'bakefarm_lease_seconds_bucket{job="bakefarm-coordinator",instance="a",le="+Inf"}', values: 0+100x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="BakefarmLeasesAreSlow"}', value: 1}
