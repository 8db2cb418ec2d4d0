# For `newsloom up`. `make monitor` puts this in the data folder, where `up` lists its processes.
global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: newsloom
    file_sd_configs:
      - files: [prometheus-targets.json]
