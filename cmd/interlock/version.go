package main

import "runtime/debug"

// release is set by `make dist` and the Dockerfile, with the linker's -X.
var release string

// version returns release if it is set, and otherwise the module's version, which `go install` records.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
