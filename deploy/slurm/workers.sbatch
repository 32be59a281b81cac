#!/usr/bin/env bash
# Lends cluster nodes to a running farm, one worker for each task of the array:
#
#   sbatch --array=1-50 workers.sbatch HOST:PORT[,HOST:PORT] SECRETS [FLAGS...]
#
# SECRETS is a folder that the nodes can read, with worker-token and ca.crt. bakefarm must be on PATH.
#
#SBATCH --job-name=bakefarm-worker
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=8G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --signal=B:TERM@60
set -euo pipefail

if (($# < 2)); then
  echo "usage: sbatch workers.sbatch HOST:PORT[,HOST:PORT] SECRETS [FLAGS...]" >&2
  exit 2
fi

# On the node's own disk, where the next job finds it.
umask 077
cache=${TMPDIR:-/tmp}/bakefarm-cache-$UID
mkdir -p "$cache"
if [[ -L $cache || ! -O $cache ]]; then
  echo "$cache is not this user's own folder" >&2
  exit 1
fi

exec bakefarm worker --coordinator="$1" --token-file="$2/worker-token" --tls-ca="$2/ca.crt" \
  --threads="$SLURM_CPUS_PER_TASK" --cache="$cache" "${@:3}"
