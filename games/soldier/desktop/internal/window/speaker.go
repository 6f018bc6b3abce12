package window

import (
	"time"

	"github.com/ebitengine/oto/v3"

	"github.com/riposte-net/riposte/games/soldier/desktop/internal/stereo"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
)

// A sound waits in the card's buffer and in one more of this length. Shorter ones crackle on a busy machine.
const soundBuffer = 40 * time.Millisecond

// playOnCard plays a stream for as long as the player is kept. It uses Oto, which is under Ebitengine's own audio,
// because that ends the game on a machine with no sound card.
func playOnCard(stream *stereo.Stream) (*oto.Player, error) {
	card, ready, err := oto.NewContext(&oto.NewContextOptions{
		SampleRate: sound.Rate, ChannelCount: 2, Format: oto.FormatFloat32LE, BufferSize: soundBuffer,
	})
	if err != nil {
		return nil, err
	}
	<-ready
	if err := card.Err(); err != nil {
		return nil, err
	}
	player := card.NewPlayer(stream)
	player.SetBufferSize(int(sound.Rate*soundBuffer/time.Second) * stereo.FrameBytes)
	player.Play()
	return player, nil
}
