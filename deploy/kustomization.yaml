# kubectl apply -k deploy. docs/operators/deployment.md has the secret and the volume that it needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: runebus
resources:
  - kubernetes/services.yaml
  - kubernetes/storage.yaml
  - kubernetes/network.yaml
patches:
  - path: kubernetes/every-service.yaml
    target: {kind: Deployment}
images:
  - {name: runebus, newName: runebus, newTag: 0.2.0}
configMapGenerator:
  - name: redis
    files: [redis.conf]
  - name: runebus
    literals:
      - RUNEBUS_ARCHIVE=/archive
      - RUNEBUS_PARTITIONS=4
      - RUNEBUS_HOST=0.0.0.0
      - RUNEBUS_PORT=8470
      - RUNEBUS_METRICS_PORT=9470
