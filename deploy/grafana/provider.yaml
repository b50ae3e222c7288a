apiVersion: 1
providers:
  - name: runebus
    type: file
    options: {path: /etc/grafana/dashboards}
