# every-service.yaml adds the pod. The component's label names the service that it runs.
apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/component: gateway}}
  template:
    metadata: {labels: {app.kubernetes.io/component: gateway}}
    spec:
      containers:
        - name: runebus
          # An ingress takes some seconds to learn that a pod is going, and sends it requests until then.
          lifecycle: {preStop: {sleep: {seconds: 15}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: match}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/component: match}}
  template: {metadata: {labels: {app.kubernetes.io/component: match}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: matchmaking}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/component: matchmaking}}
  template: {metadata: {labels: {app.kubernetes.io/component: matchmaking}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ledger}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/component: ledger}}
  template: {metadata: {labels: {app.kubernetes.io/component: ledger}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gacha}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/component: gacha}}
  template: {metadata: {labels: {app.kubernetes.io/component: gacha}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: inventory}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/component: inventory}}
  template: {metadata: {labels: {app.kubernetes.io/component: inventory}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: rewards}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/component: rewards}}
  template: {metadata: {labels: {app.kubernetes.io/component: rewards}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: leaderboards}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/component: leaderboards}}
  template: {metadata: {labels: {app.kubernetes.io/component: leaderboards}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: payments}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/component: payments}}
  template: {metadata: {labels: {app.kubernetes.io/component: payments}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: tournaments}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/component: tournaments}}
  template: {metadata: {labels: {app.kubernetes.io/component: tournaments}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: social}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/component: social}}
  template: {metadata: {labels: {app.kubernetes.io/component: social}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: notifications}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/component: notifications}}
  template: {metadata: {labels: {app.kubernetes.io/component: notifications}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: webhooks}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/component: webhooks}}
  template: {metadata: {labels: {app.kubernetes.io/component: webhooks}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: archive}
spec:
  replicas: 1
  selector: {matchLabels: {app.kubernetes.io/component: archive}}
  template: {metadata: {labels: {app.kubernetes.io/component: archive}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: analytics}
spec:
  replicas: 1
  selector: {matchLabels: {app.kubernetes.io/component: analytics}}
  template: {metadata: {labels: {app.kubernetes.io/component: analytics}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: runebus}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/name: runebus}}
