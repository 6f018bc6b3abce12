// Package script makes a browser's events, exceptions and promises usable from Go. It has content only in wasm.
package script
