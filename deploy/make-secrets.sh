#!/usr/bin/env bash
# Makes a farm's tokens, Redis password and self-signed certificate, in a new folder that only you can read.
set -euo pipefail

if (($# < 2)); then
  echo "usage: $0 FOLDER NAME...   NAME is each host name or IP address by which a coordinator is reached" >&2
  exit 2
fi
folder=$1
shift

names=DNS:localhost,IP:127.0.0.1
for name in "$@"; do
  if [[ $name =~ ^[0-9]+(\.[0-9]+){3}$ || $name =~ ^[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*$ ]]; then
    names+=,IP:$name
  elif [[ $name =~ ^[a-zA-Z0-9*][a-zA-Z0-9._-]*$ ]]; then
    names+=,DNS:$name
  else
    echo "\"$name\" is not a host name or an IP address. Give each on its own, with no port" >&2
    exit 2
  fi
done

umask 077
mkdir -- "$folder" # Refuses to replace the secrets of a running farm.
cd -- "$folder"

openssl rand -hex 32 >client-token
openssl rand -hex 32 >worker-token

# One password, as Kubernetes and Nomad, an environment file, and Redis itself each read it.
password=$(openssl rand -hex 32)
printf %s "$password" >redis-password
echo "BAKEFARM_REDIS_PASSWORD=$password" >redis.env
echo "requirepass $password" >redis.conf

openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out tls.key
openssl req -x509 -key tls.key -out tls.crt -days 825 -subj /CN=bakefarm -addext "subjectAltName=$names" \
  -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth
cp tls.crt ca.crt
