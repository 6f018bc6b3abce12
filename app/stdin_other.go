//go:build !unix

package app

import (
	"io"
	"os"
)

func standardInput() io.Reader { return os.Stdin }
