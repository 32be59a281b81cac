#!/usr/bin/env bash
# Stores the files of make-secrets.sh as Nomad variables. Each group of the job can read only its own.
set -euo pipefail
cd -- "${1:?usage: store-secrets.sh FOLDER}"

nomad var put -force -out=none nomad/jobs/bakefarm/coordinator client_token=@client-token \
  worker_token=@worker-token redis_password=@redis-password tls_crt=@tls.crt tls_key=@tls.key
nomad var put -force -out=none nomad/jobs/bakefarm/workers worker_token=@worker-token ca_crt=@ca.crt
