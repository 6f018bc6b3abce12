// Package browsertest runs a game's real program and plays it in real Chromium pages. It has content only under the
// build tag e2e. The browser is the one that RIPOSTE_CHROMIUM names, or else the first found on the PATH.
package browsertest
