package lobby_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

// This needs a running "riposte lobby".
func Example() {
	key, err := transport.NewKey(nil)
	if err != nil {
		log.Fatal(err)
	}
	c, err := lobby.Dial(context.Background(), lobby.Config{URL: "http://127.0.0.1:7780", Key: key})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	page, _ := c.List(context.Background(), lobby.Filter{Game: "soldier", Free: 1})
	for _, match := range page.Matches {
		fmt.Printf("%s: %q has %d players\n", match.ID, match.Listing.Name, match.Players)
	}
}

func ExampleParseInvitation() {
	invitation, err := lobby.ParseInvitation("https://lobby.example/join/7QK2M9XD")
	fmt.Println(invitation.Lobby, invitation.Match, err)
	// Output: https://lobby.example 7QK2M9XD <nil>
}
