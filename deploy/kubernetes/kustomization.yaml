# kubectl apply -k deploy/kubernetes, in a namespace that Agones serves. docs/guide/scaling.md says what to set first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [redis.yaml, lobby.yaml, rbac.yaml, fleet.yaml, autoscaler.yaml]
images:
  - {name: game, newName: registry.example/game, newTag: "1"}
