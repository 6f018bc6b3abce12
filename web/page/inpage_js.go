//go:build !riposte_worker

package page

// InWorker tells apart the client's two builds. The page runs one, and if it may have to host it loads the other into a
// worker, where there is no document. As a constant, it keeps the authority and the bots out of the page's download.
const InWorker = false
