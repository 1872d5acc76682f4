# A whole cluster on one machine. It needs four secrets in deploy/.env; see docs/deployment.md.
name: focuscrawl

x-focuscrawl: &focuscrawl
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    target: ${IMAGE_TARGET:-plain}
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: &environment
    FOCUSCRAWL_REDIS_URL: redis://default:${REDIS_PASSWORD:?set it in deploy/.env}@redis:6379/0
    FOCUSCRAWL_MONGO_URL: mongodb://focuscrawl:${MONGO_PASSWORD:?set it in deploy/.env}@mongo/focuscrawl?authSource=admin
    FOCUSCRAWL_MYSQL_URL: mysql://focuscrawl:${MYSQL_PASSWORD:?set it in deploy/.env}@mysql/focuscrawl
    FOCUSCRAWL_LOG_FORMAT: ${FOCUSCRAWL_LOG_FORMAT:-}
  depends_on:
    redis: {condition: service_healthy}
    mongo: {condition: service_healthy}
    mysql: {condition: service_healthy}
  logging: &logging
    driver: local # which rotates

x-checks: &checks
  interval: 10s
  timeout: 10s
  retries: 5
  start_period: 2m

services:
  node:
    <<: *focuscrawl
    command: [node, jobsite]
    deploy:
      replicas: ${NODES:-2}

  website-node:
    <<: *focuscrawl
    command: [node, website]
    profiles: [website]

  parser:
    <<: *focuscrawl
    command: [parser]
    profiles: [split]

  filter:
    <<: *focuscrawl
    command: [filter]
    profiles: [split]

  monitor:
    <<: *focuscrawl
    command: [web, --host, 0.0.0.0, --port, "8700"]
    environment:
      <<: *environment
      FOCUSCRAWL_WEB_TOKEN: ${FOCUSCRAWL_WEB_TOKEN:?set it in deploy/.env}
      FOCUSCRAWL_AGENT_TOKEN: ${FOCUSCRAWL_AGENT_TOKEN:-}
      FOCUSCRAWL_AGENT_ALLOW: ${FOCUSCRAWL_AGENT_ALLOW:-}
      FOCUSCRAWL_AGENT_PROXIES: ${FOCUSCRAWL_AGENT_PROXIES:-}
    ports: ["127.0.0.1:8700:8700"]
    healthcheck:
      <<: *checks
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8700/healthz", timeout=8)

  redis:
    image: redis:8.2
    command: [redis-server, /etc/redis.conf]
    configs:
      - {source: redis, target: /etc/redis.conf}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in deploy/.env}
    volumes: ["redis:/data"]
    restart: unless-stopped
    stop_grace_period: 1m
    logging: *logging
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]

  mongo:
    image: mongo:8.0
    environment:
      # The image sets rseq=0, with which MongoDB 8 won't start on Linux 6.19 or later.
      GLIBC_TUNABLES: glibc.pthread.rseq=1
      MONGO_INITDB_ROOT_USERNAME: focuscrawl
      MONGO_INITDB_ROOT_PASSWORD: ${MONGO_PASSWORD:?set it in deploy/.env}
    volumes: ["mongo:/data/db"]
    restart: unless-stopped
    stop_grace_period: 1m
    logging: *logging
    healthcheck:
      <<: *checks
      # By name: the server that sets up the first user listens on loopback only.
      test: [CMD, mongosh, --quiet, --host, mongo, --eval, "db.adminCommand('ping')"]

  mysql:
    image: mysql:8.4
    environment:
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_DATABASE: focuscrawl
      MYSQL_USER: focuscrawl
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?set it in deploy/.env}
    volumes: ["mysql:/var/lib/mysql"]
    restart: unless-stopped
    stop_grace_period: 1m
    logging: *logging
    healthcheck:
      <<: *checks
      test:
        - CMD-SHELL
        - MYSQL_PWD=$$MYSQL_PASSWORD mysql -h 127.0.0.1 -u focuscrawl focuscrawl -e 'SELECT 1'

configs:
  # A file, so that the password is on no command line.
  redis:
    content: |
      requirepass ${REDIS_PASSWORD:?set it in deploy/.env}
      appendonly yes
      appendfsync everysec
      save ""
      maxmemory ${REDIS_MAXMEMORY:-2gb}
      maxmemory-policy noeviction

volumes:
  redis:
  mongo:
  mysql:
