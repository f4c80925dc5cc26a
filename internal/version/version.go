// Package version tells which release of Sextant is running.
package version

import (
	"runtime/debug"
	"strings"
)

// release is set by the linker in release builds.
var release string

// String returns the release, else the version that the go command derived from git, else "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "devel"
}
