package lan_test

import (
	"context"
	"fmt"

	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/lobby/lan"
)

// This finds the matches that "soldier play --lan" hosts on the network.
func Example() {
	dir := lan.New(lan.Config{})
	defer dir.Close()
	page, err := dir.List(context.Background(), lobby.Filter{Game: "soldier"})
	if err != nil {
		fmt.Println(err)
	}
	for _, match := range page.Matches {
		fmt.Printf("%q is at %s\n", match.Listing.Name, match.Listing.Address)
	}
}
