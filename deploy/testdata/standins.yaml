# Stand-ins for Agones' resources, with only the fields that Riposte uses. Every allocation succeeds.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: fleets.agones.dev}
spec:
  group: agones.dev
  names: {kind: Fleet, plural: fleets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [template]
              properties:
                scheduling: {type: string, enum: [Packed, Distributed]}
                allocationOverflow:
                  type: object
                  properties:
                    labels: {type: object, additionalProperties: {type: string}}
                template:
                  type: object
                  properties:
                    spec:
                      type: object
                      required: [template]
                      properties:
                        template: {type: object, x-kubernetes-preserve-unknown-fields: true} # checked as a pod
                        health:
                          type: object
                          properties:
                            initialDelaySeconds: {type: integer}
                            periodSeconds: {type: integer}
                            failureThreshold: {type: integer}
                        ports:
                          type: array
                          items:
                            type: object
                            properties:
                              name: {type: string}
                              protocol: {type: string, enum: [UDP, TCP, TCPUDP]}
                              portPolicy: {type: string, enum: [Dynamic, Static]}
                              containerPort: {type: integer}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: fleetautoscalers.autoscaling.agones.dev}
spec:
  group: autoscaling.agones.dev
  names: {kind: FleetAutoscaler, plural: fleetautoscalers}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [fleetName, policy]
              properties:
                fleetName: {type: string}
                policy:
                  type: object
                  properties:
                    type: {type: string, enum: [Buffer]}
                    buffer:
                      type: object
                      required: [maxReplicas]
                      properties:
                        bufferSize: {x-kubernetes-int-or-string: true}
                        minReplicas: {type: integer}
                        maxReplicas: {type: integer}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gameserverallocations.allocation.agones.dev}
spec:
  group: allocation.agones.dev
  names: {kind: GameServerAllocation, plural: gameserverallocations}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status:
              type: object
              default: {state: Allocated}
              properties:
                state: {type: string}
