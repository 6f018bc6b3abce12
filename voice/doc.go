// Package voice carries speech between players: Opus frames that the authority stamps with their speaker and forwards,
// undecoded, to those who should hear them.
//
//	type World struct {
//		Players riposte.PerPlayer[Player]
//		Voice   voice.Chat
//	}
//
//	func configure(w *World) {
//		w.Voice.Configure(voice.Config{Audience: voice.Among(&w.Players, func(speaker, listener Player) bool {
//			return speaker.Pos.Dist(listener.Pos) < 20
//		})})
//	}
//
// In a browser, page.NewVoice does the rest. Any other client encodes its microphone and calls [Chat.Say], and decodes
// and plays what [Chat.Listen] gives it. The package has no codec, socket, goroutine or clock.
package voice
