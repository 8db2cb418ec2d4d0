# make secrets && docker compose up --build --wait     (see docs/deployment.md)
name: newsloom

x-service: &service
  build: .
  environment:
    NEWSLOOM_HOST: 0.0.0.0
    NEWSLOOM_PORT: "7400"
    NEWSLOOM_DATA: /data
    NEWSLOOM_TOKEN: ${NEWSLOOM_TOKEN:?run make secrets first}
    NEWSLOOM_READ_TOKEN: ${NEWSLOOM_READ_TOKEN:-}
    NEWSLOOM_NATS: nats://nats:4222
    NEWSLOOM_NATS_USER: newsloom
    NEWSLOOM_NATS_PASSWORD: ${NEWSLOOM_NATS_PASSWORD:?run make secrets first}
    NEWSLOOM_COLLECTION: ${NEWSLOOM_COLLECTION:-default}
    NEWSLOOM_PRESET: ${NEWSLOOM_PRESET:-}
    NEWSLOOM_RETENTION: ${NEWSLOOM_RETENTION:-}
    NEWSLOOM_PAGE_HOSTS: ${NEWSLOOM_PAGE_HOSTS:-gateway}
  volumes:
    - replicas:/data
  depends_on:
    nats:
      condition: service_healthy
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - |
        import http.client, os, sys
        server = http.client.HTTPConnection("127.0.0.1", int(os.environ["NEWSLOOM_PORT"]) + 2)
        server.request("GET", "/readyz")
        sys.exit(server.getresponse().status != 200)
    interval: 10s
    timeout: 5s
    start_period: 3m
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local

services:
  nats:
    image: nats:2.15.1-alpine
    command: [nats-server, --config, /etc/nats/nats.conf]
    environment:
      NEWSLOOM_NATS_PASSWORD: ${NEWSLOOM_NATS_PASSWORD:?run make secrets first}
    ports:
      - 127.0.0.1:7403:4222
    volumes:
      - ./deploy/nats/nats.conf:/etc/nats/nats.conf:ro
      - nats:/data
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:8222/healthz"]
      interval: 5s
      start_period: 3m
    restart: unless-stopped
    logging: *logging

  gateway:
    <<: *service
    command: [newsloom, serve, gateway]
    # To scale the gateway, set these to ranges such as 7410-7419 and 7420-7429.
    ports:
      - 127.0.0.1:${GRPC_PORTS:-7400}:7400
      - 127.0.0.1:${PAGE_PORTS:-7401}:7401

  segmentation:
    <<: *service
    command: [newsloom, serve, segmentation]

  translation:
    <<: *service
    command: [newsloom, serve, translation]

  vectorization:
    <<: *service
    command: [newsloom, serve, vectorization]

  clustering:
    <<: *service
    command: [newsloom, serve, clustering]

  topics:
    <<: *service
    command: [newsloom, serve, topics]

  linking:
    <<: *service
    command: [newsloom, serve, linking]

  prometheus:
    image: prom/prometheus:v3.5.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:9090/-/ready"]
      interval: 10s
      start_period: 1m
    restart: unless-stopped
    logging: *logging

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run make secrets first}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/newsloom.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    depends_on:
      prometheus:
        condition: service_healthy
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 1m
    restart: unless-stopped
    logging: *logging

volumes:
  # The stories and decisions: the one volume that cannot be rebuilt.
  nats:
  replicas:
  prometheus:
  grafana:
