# REDIS_PASSWORD=... GRAFANA_PASSWORD=... docker compose -f deploy/compose.yaml up --build
name: runebus

x-runebus: &runebus
  image: runebus:0.2.0
  # The gateway's entry builds it.
  pull_policy: never
  environment: &settings
    RUNEBUS_REDIS: redis://:${REDIS_PASSWORD:?choose a password}@redis:6379
    RUNEBUS_ARCHIVE: /archive
    RUNEBUS_PARTITIONS: ${RUNEBUS_PARTITIONS:-4}
    RUNEBUS_HOST: 0.0.0.0
    RUNEBUS_PORT: "8470"
    RUNEBUS_METRICS_PORT: "9470"
    # Passed on if your shell or deploy/.env sets it.
    RUNEBUS_GAMES:
  # Any service may have to read archived history.
  volumes: [archive:/archive]
  depends_on:
    redis: {condition: service_healthy}
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import os, urllib.request as web; web.urlopen(f"http://127.0.0.1:{os.environ['RUNEBUS_PORT']}/readyz")
    interval: 10s
    timeout: 8s
    start_period: 30s
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  gateway:
    <<: *runebus
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [serve, gateway]
    environment:
      <<: *settings
      # Each is passed on if your shell or deploy/.env sets it.
      RUNEBUS_TRUSTED_PROXY:
      RUNEBUS_ORIGIN:
      RUNEBUS_SITE:
      RUNEBUS_SECRET:
      RUNEBUS_TOKEN_SECONDS:
      RUNEBUS_LOGIN_DAYS:
      RUNEBUS_RATE:
      RUNEBUS_SIGNUPS_PER_MINUTE:
      RUNEBUS_MAX_SOCKETS:
      RUNEBUS_MAX_STREAMS:
      RUNEBUS_MAX_PENDING:
      RUNEBUS_MAX_LAG_SECONDS:
      RUNEBUS_OIDC:
      RUNEBUS_STRIPE_WEBHOOK_SECRET:
    # A gateway learns from its notes in /tmp which call ended it, so that folder must outlast a restart.
    tmpfs: []
    volumes: [archive:/archive, gateway-tmp:/tmp]
    # It speaks plain HTTP, so only a proxy on this host may reach it.
    ports: ["127.0.0.1:8470:8470"]
    ulimits: {nofile: 65536}
  match: {<<: *runebus, command: [serve, match]}
  matchmaking: {<<: *runebus, command: [serve, matchmaking]}
  ledger: {<<: *runebus, command: [serve, ledger]}
  gacha: {<<: *runebus, command: [serve, gacha]}
  inventory: {<<: *runebus, command: [serve, inventory]}
  rewards: {<<: *runebus, command: [serve, rewards]}
  leaderboards: {<<: *runebus, command: [serve, leaderboards]}
  payments: {<<: *runebus, command: [serve, payments]}
  tournaments: {<<: *runebus, command: [serve, tournaments]}
  social: {<<: *runebus, command: [serve, social]}
  notifications: {<<: *runebus, command: [serve, notifications]}
  webhooks: {<<: *runebus, command: [serve, webhooks]}
  archive: {<<: *runebus, command: [serve, archive]}
  analytics: {<<: *runebus, command: [serve, analytics]}

  redis:
    image: valkey/valkey:9
    command: [valkey-server, /etc/redis.conf, --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: [./redis.conf:/etc/redis.conf:ro, redis:/data]
    healthcheck:
      # The exit status alone is 0 while the server is still loading.
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]
      interval: 2s
      start_period: 5m
    ulimits: {nofile: 65536}
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes: [./prometheus:/etc/prometheus:ro, prometheus:/prometheus]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for admin}
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/runebus.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/runebus.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/runebus.json:ro
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

volumes:
  archive:
  gateway-tmp:
  redis:
  prometheus:
