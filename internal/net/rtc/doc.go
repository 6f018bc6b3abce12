// Package rtc sets up the one WebRTC data channel that carries packets: with pion natively, and with the browser's own
// API in wasm. Both ends make the channel beforehand, as stream 0, unordered and without retransmits.
package rtc

const label = "riposte"
