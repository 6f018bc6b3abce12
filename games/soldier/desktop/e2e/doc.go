// Package e2e plays the real desktop program under Xvfb. It has only tests, under the build tag e2e. They cannot be in
// the program's own package, since Ebitengine needs a screen before any test could make one.
package e2e
