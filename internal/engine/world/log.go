//go:build !js

package world

import "log"

func logMistake(err error) { log.Print("riposte: ", err) }
