# Each service's own part; every-service.yaml adds the rest. scaling.yaml sets the replicas that
# are not set here.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  replicas: 2
  selector:
    matchLabels: {app: gateway}
  template:
    metadata:
      labels: {app: gateway}
    spec:
      containers:
        - name: newsloom
          command: [newsloom, serve, gateway]
          resources:
            requests: {cpu: 250m, memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: segmentation
spec:
  selector:
    matchLabels: {app: segmentation}
  template:
    metadata:
      labels: {app: segmentation}
    spec:
      containers:
        - name: newsloom
          command: [newsloom, serve, segmentation]
          resources:
            requests: {cpu: 500m, memory: 384Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: translation
spec:
  selector:
    matchLabels: {app: translation}
  template:
    metadata:
      labels: {app: translation}
    spec:
      containers:
        - name: newsloom
          command: [newsloom, serve, translation]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vectorization
spec:
  selector:
    matchLabels: {app: vectorization}
  template:
    metadata:
      labels: {app: vectorization}
    spec:
      containers:
        - name: newsloom
          command: [newsloom, serve, vectorization]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: clustering
spec:
  # One decides and one stands by.
  replicas: 2
  selector:
    matchLabels: {app: clustering}
  template:
    metadata:
      labels: {app: clustering}
    spec:
      containers:
        - name: newsloom
          command: [newsloom, serve, clustering]
          resources:
            requests: {cpu: 500m, memory: 1536Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: topics
spec:
  # One decides and one stands by.
  replicas: 2
  selector:
    matchLabels: {app: topics}
  template:
    metadata:
      labels: {app: topics}
    spec:
      containers:
        - name: newsloom
          command: [newsloom, serve, topics]
          resources:
            requests: {cpu: 500m, memory: 1536Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: linking
spec:
  selector:
    matchLabels: {app: linking}
  template:
    metadata:
      labels: {app: linking}
    spec:
      containers:
        - name: newsloom
          command: [newsloom, serve, linking]
          resources:
            requests: {cpu: 500m, memory: 1536Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app: gateway}
  ports:
    - {name: grpc, port: 7400, appProtocol: grpc}
    - {name: page, port: 7401, appProtocol: http}
---
apiVersion: v1
kind: Service
metadata:
  name: linking
spec:
  selector: {app: linking}
  ports:
    - {name: grpc, port: 7400, appProtocol: grpc}
