# What all of the deployments in services.yaml share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-service
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7402"
    spec:
      automountServiceAccountToken: false
      # A Service named newsloom would otherwise set NEWSLOOM_PORT.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: newsloom
          image: newsloom
          envFrom:
            - configMapRef: {name: settings}
          env:
            - name: NEWSLOOM_TOKEN
              valueFrom:
                secretKeyRef: {name: newsloom, key: NEWSLOOM_TOKEN}
            - name: NEWSLOOM_READ_TOKEN
              valueFrom:
                secretKeyRef: {name: newsloom, key: NEWSLOOM_READ_TOKEN, optional: true}
            - name: NEWSLOOM_NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: newsloom, key: NEWSLOOM_NATS_PASSWORD}
          ports:
            - {name: grpc, containerPort: 7400}
            - {name: metrics, containerPort: 7402}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        # All that a service keeps is rebuilt from the logs on NATS.
        - name: data
          emptyDir: {}
