global:
  scrape_interval: 15s
scrape_configs:
  - job_name: holdup
    authorization:
      credentials_file: /run/secrets/holdup_token
    static_configs:
      - targets: ["holdup-1:8080", "holdup-2:8080"]
