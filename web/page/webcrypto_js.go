package page

import (
	"syscall/js"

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

func agree(private js.Value, peer transport.PublicKey) []byte {
	array, secret := window.Get("Uint8Array"), make([]byte, len(peer))
	raw := array.New(len(peer))
	js.CopyBytesToJS(raw, peer[:])
	public := subtle("importKey", "raw", raw, "X25519", true, []any{})
	bits := subtle("deriveBits", map[string]any{"name": "X25519", "public": public}, private, 8*len(secret))
	js.CopyBytesToGo(secret, array.New(bits))
	return secret
}

// publicOf agrees with the curve's base point, which also shows that the key works.
func publicOf(private js.Value) transport.PublicKey {
	return transport.PublicKey(agree(private, transport.PublicKey{9}))
}

// externalKey calls wake after each agreement.
func externalKey(private js.Value, wake func()) transport.Key {
	return transport.ExternalKey(publicOf(private), func(peer transport.PublicKey, done func([]byte, error)) {
		go func() {
			var secret []byte
			err := try(func() { secret = agree(private, peer) })
			done(secret, err)
			wake()
		}()
	})
}
