// Package blackbox tests the root package as a game would use it, in virtual time.
package blackbox
