# A farm on one Docker host. docs/deploy.md tells how to make the secrets and start it.
name: bakefarm

x-service: &service
  restart: unless-stopped
  user: "10001:10001"
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 15s

services:
  redis:
    <<: *service
    image: redis:8
    entrypoint: [redis-server]
    command: [/run/secrets/redis.conf, --bind, 0.0.0.0, --port, "6379", --save, ""]
    secrets: [redis.conf]
    networks: [queue]

  coordinator:
    <<: *service
    image: bakefarm:0.4.0
    pull_policy: build
    build: {context: .., dockerfile: docker/Dockerfile}
    command:
      - coordinator
      - --data=/data
      - --listen=0.0.0.0:7700
      - --http=0.0.0.0:7701
      - --http-host=coordinator,${BAKEFARM_HOST:-localhost}
      - --redis=redis://redis:6379
      - --client-token-file=/run/secrets/client-token
      - --worker-token-file=/run/secrets/worker-token
      - --tls-cert=/run/secrets/tls.crt
      - --tls-key=/run/secrets/tls.key
    env_file: secrets/redis.env
    secrets: [client-token, worker-token, tls.crt, tls.key]
    volumes: ["data:/data"]
    networks: [default, queue]
    ports:
      - ${BAKEFARM_PUBLISH:-127.0.0.1}:7700:7700
      - ${BAKEFARM_PUBLISH:-127.0.0.1}:7701:7701
    depends_on: [redis]

  worker:
    <<: *service
    image: bakefarm:0.4.0
    pull_policy: never
    command:
      - worker
      - --coordinator=coordinator:7700
      - --cache=/cache
      - --token-file=/run/secrets/worker-token
      - --tls-ca=/run/secrets/ca.crt
    secrets: [worker-token, ca.crt]
    volumes: ["cache:/cache"]
    depends_on: [coordinator]

networks:
  queue: {internal: true}

volumes:
  data:
  cache:

secrets:
  client-token: {file: secrets/client-token}
  worker-token: {file: secrets/worker-token}
  redis.conf: {file: secrets/redis.conf}
  tls.crt: {file: secrets/tls.crt}
  tls.key: {file: secrets/tls.key}
  ca.crt: {file: secrets/ca.crt}
