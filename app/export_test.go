package app

import "time"

func init() { linger = 300 * time.Millisecond }
