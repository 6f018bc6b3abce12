// Package lobby finds matches. A [Directory] lists them and lets players in, and a [Client] is the Directory of a
// running `riposte lobby`, natively and in a browser.
//
//	c, err := lobby.Dial(ctx, lobby.Config{URL: "https://lobby.example", Key: key})
//	match, err := c.Quick(ctx, lobby.Filter{Game: "duel"}, &lobby.Listing{Game: "duel", Name: "Ann's", Seats: 2})
//	if c.State().Hosting {
//		// Serve the match, check each visitor with c.Admit, and report who is seated with c.Update.
//	} else {
//		ticket, err := c.Ticket(ctx) // for the hello to match.Host
//	}
//
// A Client reconnects by itself, and lists its match again if the lobby has forgotten it. docs/reference/lobby-api.md has
// the wire protocol.
package lobby
