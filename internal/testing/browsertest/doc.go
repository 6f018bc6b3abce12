// Package browsertest runs a game's real program and plays it in real browsers. It has content only under the build
// tag e2e. Chromium is the one that RIPOSTE_CHROMIUM names, or else the first found on the PATH. Firefox is the one
// that RIPOSTE_FIREFOX names, or else firefox-esr, and runs only on Linux.
package browsertest
