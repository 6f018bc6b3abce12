//go:build !riposte_replay

package page

// InReplay is set in the build that a game's command replay serves, where a [Match]'s frames come from a recording.
// A game needs it only if it draws its player from the devices rather than from the view.
const InReplay = false
