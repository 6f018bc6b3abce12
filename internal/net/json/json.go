//go:build !js

package json

import "encoding/json"

// Marshal returns what v points to as JSON.
func Marshal(v any) []byte {
	data, _ := json.Marshal(v) // the types that a message may hold cannot fail
	return data
}

// Unmarshal reads JSON into what v points to.
func Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v) }
