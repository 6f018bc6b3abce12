//go:build !js

package nat

import "encoding/json"

func (s signal) encode() []byte {
	message, _ := json.Marshal(s) // strings and numbers cannot fail
	return message
}

func (s *signal) parse(message []byte) error { return json.Unmarshal(message, s) }
