# A patch: what the Deployments in services.yaml have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-service
spec:
  strategy:
    # The new process joins before the old one leaves.
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: runebus
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9470"
    spec:
      # A Service called runebus would otherwise set RUNEBUS_PORT.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: runebus
          image: runebus
          args: [serve, $(SERVICE)]
          envFrom:
            - configMapRef: {name: runebus}
          env:
            - name: SERVICE
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['app.kubernetes.io/component']"}
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: runebus, key: redis-password}
            - name: RUNEBUS_REDIS
              value: redis://:$(REDIS_PASSWORD)@redis:6379
          ports:
            - {name: http, containerPort: 8470}
            - {name: metrics, containerPort: 9470}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
          # It fails while Redis is away too, which a restart doesn't mend, so it waits for five minutes.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 30
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: archive, mountPath: /archive}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: archive
          persistentVolumeClaim: {claimName: archive}
        - name: tmp
          emptyDir: {}
