# Three nodes that find each other with Cluster Bootstrap. See docs/operate/endpoint.md.
apiVersion: v1
kind: Service
metadata:
  name: remora
spec:
  clusterIP: None
  # A pod is ready only once it has joined, and for that the others must find it.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: remora
  ports:
    - { name: management, port: 7626 }
    - { name: remoting, port: 17355 }
    - { name: transfers, port: 17356 }
    - { name: http, port: 17357 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: remora
spec:
  serviceName: remora
  replicas: 3
  # The first pod cannot become ready alone.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: remora
  template:
    metadata:
      labels:
        app.kubernetes.io/name: remora
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "17357"
        # On RoCE a pod needs an address on the fabric, such as from this network of Multus.
        # k8s.v1.cni.cncf.io/networks: roce
    spec:
      # A pod that stops hands its buffers to the others.
      terminationGracePeriodSeconds: 600
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: remora
      containers:
        - name: node
          # Built from deploy/Dockerfile, and pushed to your registry.
          image: registry.example.com/remora:0.1.0
          args: [node, --config, /opt/remora/conf/kubernetes.conf]
          env:
            - name: POD_IP
              valueFrom: { fieldRef: { fieldPath: status.podIP } }
            - name: POD_NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
            - name: JAVA_OPTS
              value: -Xmx1g
          ports:
            - { name: management, containerPort: 7626 }
            - { name: remoting, containerPort: 17355 }
            - { name: transfers, containerPort: 17356 }
            - { name: http, containerPort: 17357 }
          resources:
            requests:
              cpu: "2"
            limits:
              # The node's capacity is half of this.
              memory: 16Gi
              # The name that your RDMA device plugin is set to offer. On AWS it is
              # vpc.amazonaws.com/efa. Without NICs delete the line, and the pods use TCP.
              # To use the NICs, add --allow-unencrypted-verbs to the args.
              rdma/rdma_shared_device_a: 1
          # A pod inherits its memlock limit, so give the container runtime's own service
          # LimitMEMLOCK=infinity. Adding IPC_LOCK here has no effect for a user other than root.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          startupProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 2
            failureThreshold: 60
          # It is patient, because a kill loses the buffers that only this node holds.
          livenessProbe:
            httpGet: { path: /health, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: key, mountPath: /etc/remora, readOnly: true }
      volumes:
        # kubectl create secret generic remora --from-file=cluster.key
        - name: key
          secret: { secretName: remora, defaultMode: 0440 }
        - name: tmp
          emptyDir: {}
