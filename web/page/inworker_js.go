//go:build riposte_worker

package page

// InWorker is set in this, the worker's build.
const InWorker = true
