# Needs KEDA, and the secret that docs/deployment.md creates.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: newsloom

resources:
  - nats.yaml
  - services.yaml
  - scaling.yaml

patches:
  - path: every-service.yaml
    target:
      kind: Deployment

images:
  - name: newsloom
    newName: registry.example/newsloom
    newTag: 0.1.0

configMapGenerator:
  - name: nats
    files:
      - nats.conf
  - name: settings
    literals:
      - NEWSLOOM_HOST=0.0.0.0
      - NEWSLOOM_DATA=/data
      - NEWSLOOM_COLLECTION=default
      - NEWSLOOM_NATS=nats://nats-0.nats:4222,nats://nats-1.nats:4222,nats://nats-2.nats:4222
      - NEWSLOOM_NATS_USER=newsloom
      - NEWSLOOM_STREAM_REPLICAS=3
      - NEWSLOOM_PAGE_HOSTS=gateway,gateway.newsloom.svc.cluster.local
