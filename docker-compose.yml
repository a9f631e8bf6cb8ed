# Run ops/write-env first: there are no default passwords. See docs/operations.md.
name: tagtide

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-tagtide: &tagtide
  <<: *service
  build:
    context: .
    dockerfile: ops/Dockerfile
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    TAGTIDE_HOME: /data
    TAGTIDE_DATABASE_URL: postgresql://tagtide:${POSTGRES_PASSWORD:?run ops/write-env}@postgres/tagtide
    TAGTIDE_BROKER_URL: redis://:${REDIS_PASSWORD:?run ops/write-env}@redis:6379/0
    # Inside a container these two listen on every address, which takes a login.
    TAGTIDE_WEB_LOGIN: ${TAGTIDE_WEB_LOGIN:?run ops/write-env}
    TAGTIDE_FLOWER_LOGIN: ${TAGTIDE_FLOWER_LOGIN:?run ops/write-env}
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-check: &check
  interval: 60s
  timeout: 30s
  start_period: 60s
  start_interval: 5s

x-worker: &worker
  <<: *tagtide
  stop_grace_period: 60s
  healthcheck:
    <<: *check
    test: [CMD, tagtide, doctor, local-worker]

services:
  postgres:
    <<: *service
    image: postgres:17
    shm_size: 256mb
    environment:
      POSTGRES_USER: tagtide
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run ops/write-env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *check
      # Over TCP, because the server that sets up a new volume answers on the socket and then stops.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tagtide]

  # It only carries messages, and lost ones are sent again, so it saves nothing.
  redis:
    <<: *service
    image: redis:8
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?run ops/write-env}", --maxmemory-policy, noeviction, --save, ""]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run ops/write-env}
    healthcheck:
      <<: *check
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  migrate:
    <<: *tagtide
    command: [migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  # Only this service has the owners' logins, so run commands in it.
  network:
    <<: *worker
    command: [worker, --queue, network, --name, network]
    volumes:
      - home:/data

  compute:
    <<: *worker
    command: [worker, --queue, compute, --name, compute]

  beat:
    <<: *tagtide
    command: [beat]
    healthcheck:
      <<: *check
      test: [CMD, tagtide, doctor, beat]

  web:
    <<: *tagtide
    command: [web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:${WEB_PORT:-8000}:8000
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]

  flower:
    <<: *tagtide
    command: [flower, --host, 0.0.0.0, --port, "5555"]
    ports:
      - 127.0.0.1:${FLOWER_PORT:-5555}:5555
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5555/healthcheck')"]

  metrics:
    <<: *tagtide
    command: [metrics, --host, 0.0.0.0, --port, "9464"]
    ports:
      - 127.0.0.1:${METRICS_PORT:-9464}:9464
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/metrics')"]

volumes:
  postgres:
  home:
