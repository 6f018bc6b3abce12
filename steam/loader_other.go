//go:build !(linux || darwin || windows) || !(amd64 || arm64) || nosteam

package steam

import "errors"

func openLibrary(string) (uintptr, error) {
	return 0, errors.New("it takes a build for 64-bit Linux, macOS or Windows, without the tag nosteam")
}

func bind(uintptr, string, any) bool { return false }
