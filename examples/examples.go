// Package examples embeds the configuration that `interlock init` writes.
package examples

import (
	"embed"
	"io/fs"
)

//go:embed all:shop
var files embed.FS

// Shop returns the example shop's folder, without its keys and databases.
func Shop() fs.FS {
	shop, _ := fs.Sub(files, "shop") // the path is valid
	return shop
}
