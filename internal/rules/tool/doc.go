// Package tool compiles the operator's tool declarations, and describes calls to them. It opens no connection itself.
//
// A tool is one action that a skill may take, such as reading an order or refunding a payment. A Low tool is a read, and any
// other is a write. A back end is the database, API or MCP server that a tool reaches. A tool's kind is how it gets there:
//
//   - sql runs statements on SQLite or PostgreSQL (sql.go);
//   - http sends one request to an API (http.go);
//   - mcp calls a tool of an MCP server (mcp.go).
//
// The last two are the remote kinds, which share remote.go, request.go, response.go and result.go. A remote write can't be
// tried out, so it names a proof: a read that shows its record to be the customer's, and that stands in for it in a
// simulation (proof.go). The built-in tools, such as the reply, have no back end (builtin.go).
//
// # Adding a kind
//
// A kind is declared in this package, and called in package connect/backend:
//
//  1. Here, add a file like mcp.go, with the kind's settings and their compiler. Give Spec and Tool a field for it, and
//     compileKind a case. Declare its back end in backend.go. Tag each new field of Spec `json:",omitempty"`,
//     or the version of every existing tool changes, which voids the approvals that wait.
//     Set Tool.RepeatWithin only if the back end recognises a repeat. Without it, an unanswered write is never sent again.
//  2. In connect/backend, add a file with its client, open that in Open, call it in Set.Send and close it in Set.Close.
//  3. Response and Pattern know only HTTP's and MCP's ways to report a status. If the kind has another, add it to both.
//  4. In ops/attackdrill, tell sharesBackEnd whether its back end can hold other tenants' records.
//
// A remote kind runs with no more than that, if it calls compileRemote and answers with a Response. Any other kind also
// needs a branch in connect/readonly, which reads and simulates, and in services/executor/internal/writing, the only
// code that writes.
package tool
