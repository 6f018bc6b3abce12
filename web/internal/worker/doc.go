// Package worker runs a page's authority in a Web Worker, whose timers a browser does not slow down in a hidden tab.
// WebRTC is not to be had there, so the page keeps the links and passes their packets on.
//
// The worker posts null once it listens and ten times a second after that, or a text if it has died. For each epoch
// that the page hosts, the page posts {term, port}, and the rest goes by that port:
//
//	both ways       a Uint8Array   packets, each as its Addr.Via (8 bytes), its length (2) and its data
//	to the worker   {stop}         the code of the wire.Refusal that ends the term, or empty if the player leaves
//	to the page     {status}       a hosting.Status
//	to the page     {done}         the authority has ended; the text is its error, or empty
//
// The package has content only in wasm.
package worker
