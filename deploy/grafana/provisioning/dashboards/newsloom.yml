apiVersion: 1
providers:
  - name: Newsloom
    type: file
    options:
      path: /etc/grafana/dashboards
