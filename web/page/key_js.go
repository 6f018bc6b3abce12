package page

import (
	"cmp"
	"fmt"
	"syscall/js"

	"github.com/riposte-net/riposte/transport"
)

// A game's key has the same name in the key store and in localStorage: this, a dot and the game's name. With no more,
// it is the key that earlier releases kept for all of an origin's games. Nothing says which games those were, so each
// that has no key yet starts with that one.
const sharedKey = "key"

// loadKey returns the player's key for a game, and whether it is stored. It blocks.
func loadKey(game string, wake func()) (key transport.Key, kept bool) {
	name := sharedKey + "." + game
	// These are read before the store is, since another tab removes them only once the store has them.
	own, shared := readableKey(name), readableKey(sharedKey)
	err := try(func() {
		store := openKeyStore()
		defer store.close()
		if store.get(name).IsUndefined() {
			store.add(name, firstRecord(store, own, shared))
		}
		key = keyOf(secure(store, name), wake)
		_ = try(func() { secure(store, sharedKey) }) // the next page tries again
	})
	if err == nil {
		return key, true
	}
	complain(fmt.Errorf("the player's key cannot be kept in IndexedDB: %w", err))
	key = cmp.Or(own, shared)
	if key != (transport.Key{}) {
		return key, true
	}
	key = newKey()
	return key, browserStorage.set(name, textOf(key))
}

func firstRecord(store keyStore, own, shared transport.Key) js.Value {
	if own != (transport.Key{}) {
		return store.recordOf(own)
	}
	if shared != (transport.Key{}) {
		store.add(sharedKey, store.recordOf(shared))
	}
	if inherited := store.get(sharedKey); inherited.Truthy() {
		return inherited
	}
	return store.recordOf(newKey())
}

// secure returns a record, which it makes unexportable if the browser has learnt how. Only once that has been read back
// does it remove the same key from localStorage.
func secure(store keyStore, name string) js.Value {
	record := store.get(name)
	if record.Type() == js.TypeString {
		if better := store.recordOf(keyOf(record, nil)); better.Type() == js.TypeObject {
			store.put(name, better)
			record = store.get(name)
		}
	}
	readable := readableKey(name)
	if readable != (transport.Key{}) && record.Type() == js.TypeObject && publicOf(record) == readable.Public() {
		browserStorage.remove(name)
	}
	return record
}

// keyOf throws if the record is damaged.
func keyOf(record js.Value, wake func()) (key transport.Key) {
	if record.Type() != js.TypeString {
		return externalKey(record, wake)
	}
	if err := key.UnmarshalText([]byte(record.String())); err != nil || key == (transport.Key{}) {
		panic("the stored key is damaged")
	}
	return key
}

// readableKey returns what localStorage has, or no key.
func readableKey(name string) (key transport.Key) {
	_ = key.UnmarshalText([]byte(browserStorage.get(name))) // a damaged key is none
	return key
}

func newKey() transport.Key {
	key, _ := transport.NewKey(nil) // crypto/rand never fails
	return key
}

func textOf(key transport.Key) string {
	text, _ := key.MarshalText() // only an external key fails
	return string(text)
}
