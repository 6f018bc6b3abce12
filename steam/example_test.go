package steam_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/steam"
)

// This needs Steam to be running, and the Steamworks library beside the program.
func Example() {
	dir, err := steam.Open(steam.Config{App: 480})
	if err != nil {
		log.Fatal(err)
	}
	defer dir.Close()
	page, err := dir.List(context.Background(), lobby.Filter{Game: "soldier"})
	if err != nil {
		fmt.Println(err)
	}
	for _, match := range page.Matches {
		fmt.Printf("%q is at %s\n", match.Listing.Name, match.Listing.Address)
	}
}
