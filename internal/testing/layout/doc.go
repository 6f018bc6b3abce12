// Package layout holds the repository to its rules of layout.
package layout
