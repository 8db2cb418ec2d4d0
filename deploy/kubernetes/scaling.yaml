# The stateless stages get a replica for every 20 messages that wait.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: segmentation
spec:
  scaleTargetRef: {name: segmentation}
  minReplicaCount: 1
  maxReplicaCount: 8
  triggers:
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: nats.newsloom.svc.cluster.local:8222
        account: $G
        stream: NEWSLOOM_default_SUBMITTED
        consumer: segmentation
        lagThreshold: "20"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: translation
spec:
  scaleTargetRef: {name: translation}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: nats.newsloom.svc.cluster.local:8222
        account: $G
        stream: NEWSLOOM_default_SEGMENTED
        consumer: translation
        lagThreshold: "20"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: vectorization
spec:
  scaleTargetRef: {name: vectorization}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: nats.newsloom.svc.cluster.local:8222
        account: $G
        stream: NEWSLOOM_default_TRANSLATED
        consumer: vectorization
        lagThreshold: "20"
---
# Every replica of linking reads the whole log, so more of them help with calls and not with lag.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: linking
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: linking}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 120}
