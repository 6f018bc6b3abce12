package page

import (
	"crypto/rand"
	"syscall/js"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// storeTimeout bounds each wait for IndexedDB, which another page of the origin can hold up.
const storeTimeout = 10 * time.Second

// A keyStore is the origin's keys in IndexedDB, by name. A record is a CryptoKey that cannot be exported, or else a
// private key as text. Its methods block, and throw.
type keyStore struct{ database js.Value }

func openKeyStore() keyStore {
	request := window.Get("Reflect").Call("get", window, "indexedDB").Call("open", "riposte")
	defer on(request, "upgradeneeded", func(js.Value) { request.Get("result").Call("createObjectStore", "keys") })()
	awaitEnd(request, "success", "error")
	return keyStore{request.Get("result")}
}

func (s keyStore) close() { s.database.Call("close") }

// get returns undefined if there is no such record.
func (s keyStore) get(name string) js.Value { return s.do("readonly", "get", name) }

// add leaves alone a record that is there, so tabs that start at once all get the first one's.
func (s keyStore) add(name string, record js.Value) { s.do("readwrite", "add", record, name) }

func (s keyStore) put(name string, record js.Value) { s.do("readwrite", "put", record, name) }

// recordOf returns the safest record that this browser can keep. It makes a trial, since some take a CryptoKey without
// complaint and then read it back as null.
func (s keyStore) recordOf(key transport.Key) js.Value {
	record := js.ValueOf(textOf(key))
	_ = try(func() {
		private, trial := importKey(key), "trial."+rand.Text()
		s.put(trial, private)
		defer s.do("readwrite", "delete", trial)
		if publicOf(s.get(trial)) == key.Public() {
			record = private
		}
	})
	return record
}

// do makes one request, and waits until it is on disk.
func (s keyStore) do(mode, method string, args ...any) js.Value {
	transaction := s.database.Call("transaction", "keys", mode, map[string]any{"durability": "strict"})
	request := transaction.Call("objectStore", "keys").Call(method, args...)
	defer on(request, "error", func(event js.Value) {
		if request.Get("error").Get("name").String() == "ConstraintError" {
			event.Call("preventDefault") // add found a record
		}
	})()
	awaitEnd(transaction, "complete", "abort")
	return request.Get("result")
}

// awaitEnd waits for one of two events, and throws unless it is the first.
func awaitEnd(target js.Value, success, failure string) {
	succeeded := make(chan bool, 1)
	defer on(target, success, func(js.Value) { succeeded <- true })()
	defer on(target, failure, func(js.Value) { succeeded <- false })()
	select {
	case ok := <-succeeded:
		if !ok {
			panic(js.Error{Value: target.Get("error")})
		}
	case <-time.After(storeTimeout):
		panic("it gave no answer in " + storeTimeout.String())
	}
}
