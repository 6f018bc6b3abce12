package voice_test

import (
	"fmt"
	"log"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/transport"
	"github.com/riposte-net/riposte/voice"
)

type Caller struct{}

func (*Caller) Describe(*riposte.Fields) {}

type Call struct {
	Callers riposte.PerPlayer[Caller]
	Voice   voice.Chat
}

func configure(w *Call) {
	everyone := voice.Among(&w.Callers, func(_, _ Caller) bool { return true })
	w.Voice.Configure(voice.Config{Audience: everyone})
}

func Example() {
	game := &riposte.Game[Call, struct{}]{Name: "call", Configure: configure}
	authority, err := riposte.NewAuthority(game, riposte.AuthorityConfig{})
	if err != nil {
		log.Fatal(err)
	}
	var clients [2]*riposte.Client[Call, struct{}]
	for i := range clients {
		config := riposte.ClientConfig{Server: transport.Addr{Via: uint64(i + 1)}}
		clients[i], err = riposte.NewClient(game, config)
		if err != nil {
			log.Fatal(err)
		}
	}
	opus, heard := []byte{0xf8, 0xff, 0xfe}, false // 20 ms of silence
	now := time.Now()
	for range 100 {
		now = now.Add(20 * time.Millisecond)
		speaker, listener := clients[0].Frame(now, struct{}{}), clients[1].Frame(now, struct{}{})
		if speaker != nil && listener != nil {
			_ = speaker.World.Voice.Say(opus)
			listener.World.Voice.Listen(func(f voice.Frame) { heard = f.From == speaker.Me })
		}
		clients[0].Flush(now, authority.Receive)
		clients[1].Flush(now, authority.Receive)
		authority.Update(now, func(p transport.Packet) { clients[p.Addr.Via-1].Receive(p) })
	}
	fmt.Println("heard:", heard)
	// Output: heard: true
}
