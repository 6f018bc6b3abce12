package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9/logging"

	"github.com/riposte-net/riposte/internal/hosting/admin"
	"github.com/riposte-net/riposte/internal/matchmaking/redis"
	"github.com/riposte-net/riposte/internal/matchmaking/server"
)

// openStore gives the lobby its Redis, if it has one. Without Redis it is unready, so that a balancer prefers another,
// but not unhealthy: a restart would not help.
func (c lobbyCommand) openStore(ctx context.Context, config *server.Config, site *admin.Site) (stop func(), _ error) {
	if c.Redis == "" {
		return func() {}, nil
	}
	logging.Disable() // the store reports an outage once, and in the lobby's own log
	store, err := redis.Open(ctx, redis.Config{URL: c.Redis, Key: config.Key, Log: config.Log})
	if errors.Is(err, redis.ErrOtherKey) {
		return nil, fmt.Errorf("--redis: %w: give every lobby a copy of one --key file", err)
	} else if err != nil {
		return nil, fmt.Errorf("--redis: %w", err)
	}
	config.Store = store
	site.Ready(func() error {
		if store.Err() != nil {
			return errors.New("the lobby has lost Redis") // anyone may read this, so the cause is for the log
		}
		return nil
	})
	return func() { _ = store.Close() }, nil
}
