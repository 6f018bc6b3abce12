package page

import (
	"fmt"
	"syscall/js"
)

var (
	window   = js.Global()
	document = window.Get("document")
)

func element(id string) js.Value { return document.Call("getElementById", id) }

// on listens to an event until off is called.
func on(target js.Value, event string, handle func(event js.Value)) (off func()) {
	listener := callback(handle)
	target.Call("addEventListener", event, listener)
	return func() {
		target.Call("removeEventListener", event, listener)
		listener.Release()
	}
}

func callback(f func(arg js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		f(append(args, js.Undefined())[0])
		return nil
	})
}

// try returns the exception that f meets, if any. Browsers throw where a feature is missing or forbidden.
func try(f func()) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	f()
	return nil
}

// await blocks until a promise settles, and throws if it is rejected. It must not be called from an event handler.
func await(promise js.Value) js.Value {
	kept, broken := make(chan js.Value, 1), make(chan js.Value, 1)
	keep, reject := callback(func(v js.Value) { kept <- v }), callback(func(v js.Value) { broken <- v })
	defer keep.Release()
	defer reject.Release()
	promise.Call("then", keep, reject)
	select {
	case value := <-kept:
		return value
	case reason := <-broken:
		panic(js.Error{Value: reason})
	}
}
