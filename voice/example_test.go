package voice_test

import (
	"fmt"
	"log"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/transport"
	"github.com/riposte-net/riposte/voice"
)

type Call struct{ Voice voice.Chat }

func Example() {
	game := &riposte.Game[Call, struct{}]{Name: "call", Configure: func(w *Call) { w.Voice.Configure(voice.Config{}) }}
	authority, err := riposte.NewAuthority(game, riposte.AuthorityConfig{})
	if err != nil {
		log.Fatal(err)
	}
	var clients [2]*riposte.Client[Call, struct{}]
	for i := range clients {
		if clients[i], err = riposte.NewClient(game, riposte.ClientConfig{Server: transport.Addr{Via: uint64(i + 1)}}); err != nil {
			log.Fatal(err)
		}
	}
	opus, heard := []byte{0xf8, 0xff, 0xfe}, false // 20 ms of silence
	for now := time.Now(); !heard; now = now.Add(20 * time.Millisecond) {
		speaker, listener := clients[0].Frame(now, struct{}{}), clients[1].Frame(now, struct{}{})
		if speaker != nil && listener != nil {
			_ = speaker.World.Voice.Say(opus)
			listener.World.Voice.Listen(func(f voice.Frame) { heard = f.From == speaker.Me })
		}
		clients[0].Flush(now, authority.Receive)
		clients[1].Flush(now, authority.Receive)
		authority.Update(now, func(p transport.Packet) { clients[p.Addr.Via-1].Receive(p) })
	}
	fmt.Println("the listener has heard the speaker")
	// Output: the listener has heard the speaker
}
