# For docker-compose.yml.
global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: newsloom
    # A service's name resolves to all of its replicas, so `--scale` needs no change here.
    dns_sd_configs:
      - names: [gateway, segmentation, translation, vectorization, clustering, topics, linking]
        type: A
        port: 7402
        refresh_interval: 10s
