// Package docs holds tests that follow the manual as a new user would, outside the checkout: installing, starting a
// game, releasing it and hosting it. Most need the build tag e2e.
package docs
