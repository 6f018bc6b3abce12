//go:build !js

package riposte

import "log"

func logMistake(err error) { log.Print("riposte: ", err) }
