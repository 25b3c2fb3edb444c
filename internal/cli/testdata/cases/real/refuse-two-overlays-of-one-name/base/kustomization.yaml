resources:
- web.yaml
- schedule.yaml
