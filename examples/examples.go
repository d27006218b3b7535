// Package examples embeds the operator's folders that `interlock init` writes.
//
// An example's NAME.sql builds its database, data/NAME.db. Its tickets.sql, if it has one,
// is a query on that database for the lines of tickets.jsonl.
package examples

import (
	"embed"
	"io/fs"
)

//go:embed all:shop all:retail
var files embed.FS

// An Example is an operator's folder, without its keys and databases.
type Example struct {
	Name string
	// Tenant names the tenant that the example's tickets belong to.
	Tenant string
	// Data describes the file that the operator must supply, whose text NAME.sql takes as its :data parameter.
	// It is empty if the example needs no such file.
	Data string
}

// All holds the examples by name.
var All = map[string]Example{
	"shop":   {Name: "shop", Tenant: "acme"},
	"retail": {Name: "retail", Tenant: "retail", Data: "the db.json of tau2-bench's retail domain"},
}

// Files returns the example's folder.
func (e Example) Files() fs.FS {
	folder, _ := fs.Sub(files, e.Name) // fails only for a malformed path
	return folder
}

// Shop returns the example shop's folder.
func Shop() fs.FS { return All["shop"].Files() }
