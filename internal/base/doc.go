// Package base is the lowest layer: plumbing that knows nothing of tickets, such as money, locales, YAML files, SQL
// databases, secrets, and the one file of limits.
//
// Code belongs here if a program with another purpose could use it unchanged. It imports no other layer.
package base
