# A process counts as gone after 5 s, so at this pace its alert fires within 15 s.
global:
  scrape_interval: 5s
  evaluation_interval: 2s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: runebus
    # By DNS, so that each replica of a service is scraped.
    dns_sd_configs:
      - names: [gateway, match, matchmaking, ledger, gacha, inventory, rewards, leaderboards, payments, tournaments, social, notifications, webhooks, archive, analytics]
        type: A
        port: 9470
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: service}
