// Package deploy has no code. Its tests check the Dockerfile, the systemd unit and the Kubernetes manifests beside
// them, which docs/guide/scaling.md describes.
package deploy
