# Keeps two servers ready beyond those in use.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata: {name: game}
spec:
  fleetName: game
  policy:
    type: Buffer
    buffer: {bufferSize: 2, minReplicas: 2, maxReplicas: 50}
