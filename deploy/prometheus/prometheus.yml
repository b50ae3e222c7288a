global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: runebus
    # By DNS, so that each replica of a service is scraped.
    dns_sd_configs:
      - names: [gateway, match, matchmaking, ledger, gacha, archive, analytics]
        type: A
        port: 8470
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: service}
