# Alerts show at http://127.0.0.1:9093. Give the receiver a destination to be notified.
route:
  receiver: team
  group_by: [alertname]
receivers:
  - name: team
