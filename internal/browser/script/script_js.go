package script

import (
	"fmt"
	"syscall/js"
)

// On listens to an event until off is called.
func On(target js.Value, event string, handle func(event js.Value)) (off func()) {
	listener := Callback(handle)
	target.Call("addEventListener", event, listener)
	return func() {
		target.Call("removeEventListener", event, listener)
		listener.Release()
	}
}

// Callback wraps a function of one argument. The caller releases it.
func Callback(f func(arg js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		f(append(args, js.Undefined())[0])
		return nil
	})
}

// Try returns the exception that f meets, if any. Browsers throw where a feature is missing or forbidden.
func Try(f func()) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	f()
	return nil
}

// Await blocks until a promise settles, and throws if it is rejected. It must not be called from an event handler.
func Await(promise js.Value) js.Value {
	kept, broken := make(chan js.Value, 1), make(chan js.Value, 1)
	keep, reject := Callback(func(v js.Value) { kept <- v }), Callback(func(v js.Value) { broken <- v })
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
