package bundle_test

import (
	"context"
	"log"

	"github.com/riposte-net/riposte/web"
	"github.com/riposte-net/riposte/web/bundle"
)

// This runs in a game that "riposte new coins" wrote.
func Example() {
	ctx := context.Background()
	client, err := web.Build(ctx, web.BuildConfig{Package: "example.com/coins/client"})
	if err != nil {
		log.Fatal(err)
	}
	client.Page, err = bundle.Page(ctx, bundle.Config{Client: "example.com/coins/client", Page: "example.com/coins/page"})
	if err != nil {
		log.Fatal(err)
	}
}
