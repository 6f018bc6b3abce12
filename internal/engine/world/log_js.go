package world

// logMistake writes to the browser's console, as package log would for 25 kB more to download.
func logMistake(err error) { println("riposte:", err.Error()) }
