# The lobby may ask for game servers in its own namespace, and do nothing else.
apiVersion: v1
kind: ServiceAccount
metadata: {name: lobby}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: allocate-game-servers}
rules:
  - apiGroups: [allocation.agones.dev]
    resources: [gameserverallocations]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: lobby}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: allocate-game-servers}
subjects:
  - {kind: ServiceAccount, name: lobby}
