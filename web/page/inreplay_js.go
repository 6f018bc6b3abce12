//go:build riposte_replay

package page

// InReplay is set in this, the replay viewer's build.
const InReplay = true
