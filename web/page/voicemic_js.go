package page

import (
	"errors"
	"fmt"
	"syscall/js"

	"github.com/riposte-net/riposte/voice"
)

const (
	voiceRate    = 48000 // samples a second
	voiceBitrate = 24000
	// maxBacklog is how many pieces of sound, of about 10 ms, may wait for a busy page or its encoder.
	maxBacklog = 30
)

var (
	errRefused      = errors.New("the microphone was refused: allow it in the browser's settings for this site")
	errNoMicrophone = errors.New("no microphone was found")
	errUnplugged    = errors.New("the microphone was disconnected")
)

// A microphone turns sound into Opus frames of 20 ms, while it is held.
type microphone struct {
	send func(frame []byte)
	err  error

	held, asking bool
	stream       js.Value // undefined unless it is open
	release      func()   // undoes the capture
	encoder      js.Value
	handlers     map[string]any // the encoder's
	configured   bool
	frame        [voice.MaxFrame]byte
}

func (m *microphone) open(context js.Value) {
	if m.asking || m.stream.Truthy() {
		return
	}
	m.asking = true
	go func() {
		if err := try(func() { m.ask(context) }); err != nil {
			m.close(fmt.Errorf("the microphone cannot be opened: %w", err))
		}
		m.asking = false
	}()
}

func (m *microphone) ask(context js.Value) {
	request := window.Get("navigator").Get("mediaDevices").Call("getUserMedia", map[string]any{"audio": map[string]any{
		"channelCount": 1, "echoCancellation": true, "noiseSuppression": true, "autoGainControl": true,
	}})
	var failure js.Value
	failed := callback(func(reason js.Value) { failure = reason })
	defer failed.Release()
	m.stream = await(request.Call("catch", failed))
	if !m.stream.Truthy() {
		m.close(explainMicrophone(failure))
		return
	}
	m.err, m.encoder, m.configured = nil, window.Get("AudioEncoder").New(m.encoderHandlers()), false
	track := m.stream.Call("getAudioTracks").Index(0)
	off := on(track, "ended", func(js.Value) { m.close(errUnplugged) })
	m.release = off
	if processor := window.Get("MediaStreamTrackProcessor"); processor.Truthy() {
		go m.read(processor.New(map[string]any{"track": track, "maxBufferSize": maxBacklog}))
	} else {
		disconnect := m.captureFromGraph(context)
		m.release = func() { off(); disconnect() }
	}
}

func explainMicrophone(failure js.Value) error {
	switch failure.Get("name").String() {
	case "NotAllowedError", "SecurityError":
		return errRefused
	case "NotFoundError":
		return errNoMicrophone
	}
	return errors.New("the microphone cannot be opened: " + failure.Get("message").String())
}

func (m *microphone) encoderHandlers() map[string]any {
	if m.handlers == nil {
		m.handlers = map[string]any{
			"output": callback(m.encoded),
			"error":  callback(func(js.Value) { m.close(errNoCodec) }),
		}
	}
	return m.handlers
}

// read takes the sound straight from the track, where it waits while the page is busy. It ends with the track.
func (m *microphone) read(processor js.Value) {
	reader := processor.Get("readable").Call("getReader")
	_ = try(func() {
		for piece := await(reader.Call("read")); !piece.Get("done").Bool(); piece = await(reader.Call("read")) {
			m.encode(piece.Get("value"))
		}
	})
}

// captureFromGraph is for browsers that cannot read a track. It loses sound while the page is busy. An AudioWorklet
// would not, but it needs a script of its own.
func (m *microphone) captureFromGraph(context js.Value) (disconnect func()) {
	const samples = 1024
	source := context.Call("createMediaStreamSource", m.stream)
	node := context.Call("createScriptProcessor", samples, 1, 1)
	off := on(node, "audioprocess", func(event js.Value) {
		m.encode(window.Get("AudioData").New(map[string]any{
			"format": "f32-planar", "sampleRate": voiceRate, "numberOfChannels": 1, "numberOfFrames": samples,
			"timestamp": event.Get("playbackTime").Float() * 1e6,
			"data":      event.Get("inputBuffer").Call("getChannelData", 0),
		}))
	})
	source.Call("connect", node).Call("connect", context.Get("destination")) // it runs only if it leads there
	return func() {
		off()
		source.Call("disconnect")
		node.Call("disconnect")
	}
}

func (m *microphone) encode(sound js.Value) {
	defer sound.Call("close")
	if !m.held || !m.stream.Truthy() || m.encoder.Get("encodeQueueSize").Int() > maxBacklog {
		return
	}
	if try(func() { m.configure(sound); m.encoder.Call("encode", sound) }) != nil {
		m.close(errNoCodec)
	}
}

func (m *microphone) configure(like js.Value) {
	if !m.configured {
		m.configured = true
		m.encoder.Call("configure", map[string]any{
			"codec": "opus", "sampleRate": like.Get("sampleRate"), "numberOfChannels": like.Get("numberOfChannels"),
			"bitrate": voiceBitrate,
			"opus":    map[string]any{"frameDuration": 20000, "application": "voip", "complexity": 5},
		})
	}
}

func (m *microphone) encoded(chunk js.Value) {
	if size := chunk.Get("byteLength").Int(); size <= len(m.frame) {
		bytes := uint8Array.New(size)
		chunk.Call("copyTo", bytes)
		m.send(m.frame[:js.CopyBytesToGo(m.frame[:], bytes)])
	}
}

// hold, as it lets go, discards the part of a frame that the encoder has, or that would open the next utterance.
func (m *microphone) hold(held bool) {
	m.held = held
	if !held && m.configured {
		m.configured = false
		_ = try(func() { m.encoder.Call("reset") }) // it throws if the encoder has just failed
	}
}

func (m *microphone) close(why error) {
	if m.release != nil {
		m.release()
	}
	if m.stream.Truthy() {
		m.stream.Call("getAudioTracks").Index(0).Call("stop")
		_ = try(func() { m.encoder.Call("close") })
	}
	m.err, m.stream, m.release, m.configured = why, js.Undefined(), nil, false
}
