// Package json reads and writes the messages that a page exchanges with lobbies and peers. In wasm it calls the
// browser's JSON, since encoding/json would add 215 kB to the download, and leaves out every zero field.
//
// A message holds strings, booleans, integers, public keys, and slices, pointers and tagged structs of those. Any other
// type with a text form needs the methods String and Parse: a call through encoding.TextUnmarshaler would link every
// parser in the program's imports.
package json
