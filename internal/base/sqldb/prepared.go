package sqldb

import (
	"context"
	"database/sql/driver"

	modernc "modernc.org/sqlite"
)

// preparedStatements bounds a connection's cache. It is more than any service has of fixed statements,
// so only statements that are built at run time can fill the cache.
const preparedStatements = 256

// A connector opens SQLite connections that cache their prepared statements, since preparing one often costs more than running it.
// So a transaction must close a query's rows before it runs the same query again. The string is the data source name.
type connector string

func (connector) Driver() driver.Driver { return &modernc.Driver{} }

func (name connector) Connect(context.Context) (driver.Conn, error) {
	c, err := name.Driver().Open(string(name))
	if err != nil {
		return nil, err
	}
	return &conn{c.(plainConn), map[string]statement{}}, nil
}

// plainConn is what the driver's own connection can do.
type plainConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// A conn is a connection with its prepared statements, by their text.
type conn struct {
	plainConn
	prepared map[string]statement
}

// prepare returns driver.ErrSkip when the cache is full. Package database/sql then prepares the statement for one use.
func (c *conn) prepare(query string) (statement, error) {
	if s, ok := c.prepared[query]; ok {
		return s, nil
	}
	if len(c.prepared) == preparedStatements {
		return nil, driver.ErrSkip
	}
	s, err := c.Prepare(query)
	if err != nil {
		return nil, err
	}
	c.prepared[query] = s.(statement)
	return c.prepared[query], nil
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.prepare(query)
	if err != nil {
		return nil, err
	}
	return s.ExecContext(ctx, args)
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.prepare(query)
	if err != nil {
		return nil, err
	}
	return s.QueryContext(ctx, args)
}

func (c *conn) Close() error {
	for _, s := range c.prepared {
		_ = s.Close() // Close only repeats the statement's last error
	}
	return c.plainConn.Close()
}
