package app

import (
	"time"

	"github.com/riposte-net/riposte/internal/hosting/router"
)

func init() { router.IdleTimeout = 300 * time.Millisecond }
