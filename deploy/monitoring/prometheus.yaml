# Put your coordinators under targets, and the farm's ca.crt beside this file.
global:
  scrape_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: bakefarm-coordinator
    scheme: https
    tls_config: {ca_file: ca.crt}
    static_configs:
      - targets: ["localhost:7701"]
