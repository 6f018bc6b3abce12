package page

import (
	"syscall/js"

	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/transport"
)

// subtle calls WebCrypto and waits. It throws outside a secure context, and where the browser has no X25519.
func subtle(method string, args ...any) js.Value {
	return await(window.Get("crypto").Get("subtle").Call(method, args...))
}

// importKey returns a CryptoKey that can be used but not exported.
func importKey(key transport.Key) js.Value {
	jwk := map[string]any{"kty": "OKP", "crv": "X25519", "d": textOf(key), "x": key.Public().String()}
	return subtle("importKey", "jwk", jwk, "X25519", false, []any{"deriveBits"})
}

func agree(kept js.Value, peer transport.PublicKey) []byte {
	array, secret := window.Get("Uint8Array"), make([]byte, len(peer))
	raw := array.New(len(peer))
	js.CopyBytesToJS(raw, peer[:])
	public := subtle("importKey", "raw", raw, "X25519", true, []any{})
	bits := subtle("deriveBits", map[string]any{"name": "X25519", "public": public}, kept, 8*len(secret))
	js.CopyBytesToGo(secret, array.New(bits))
	return secret
}

// publicOf agrees with the curve's base point, which also shows that the key works.
func publicOf(kept js.Value) transport.PublicKey {
	return transport.PublicKey(agree(kept, transport.PublicKey{9}))
}

// externalKey calls wake after each agreement.
func externalKey(kept js.Value, wake func()) transport.Key {
	external := func(peer transport.PublicKey, done func([]byte, error)) {
		go func() {
			var secret []byte
			err := try(func() { secret = agree(kept, peer) })
			done(secret, err)
			wake()
		}()
	}
	var key transport.Key
	pair := private.Edit(&key)
	pair.Public, pair.External = publicOf(kept), &external
	return key
}
