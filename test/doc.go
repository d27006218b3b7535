// Package test drives the real binary, bus and databases as their users do.
package test
