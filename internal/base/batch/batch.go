// Package batch lets concurrent callers share the cost of one signature or one fsync.
// A batch is the items that arrive while an earlier batch is being flushed, which means signed or stored.
package batch

import (
	"errors"
	"sync"
)

// A Group flushes one batch at a time. The items that arrive meanwhile form the next, so nothing waits for a timer.
type Group[T any] struct {
	// Flush runs on the goroutine of the caller whose item began the batch.
	Flush func([]T) error
	// Capacity bounds the sum of the sizes in a batch, unless one item alone is over it.
	Capacity int

	flushing sync.Mutex // held during Flush
	mu       sync.Mutex // guards open
	open     *batch[T]  // the batch that still takes items, or nil
}

type batch[T any] struct {
	items []T
	size  int
	err   error
	done  chan struct{}
}

// errPanic is a batch's result until Flush returns, so that after a panic no caller takes its item for flushed.
var errPanic = errors.New("the flush of a batch panicked")

// Do adds an item to a batch, waits until that batch is flushed, and returns the result of its Flush.
func (g *Group[T]) Do(item T, size int) error {
	g.mu.Lock()
	first := g.open == nil || g.open.size+size > g.Capacity
	if first {
		g.open = &batch[T]{err: errPanic, done: make(chan struct{})}
	}
	b := g.open
	b.items = append(b.items, item)
	b.size += size
	g.mu.Unlock()
	if first {
		g.flush(b)
	}
	<-b.done
	return b.err
}

// flush waits for any flush in progress, and only then closes the batch to new items.
func (g *Group[T]) flush(b *batch[T]) {
	defer close(b.done)
	g.flushing.Lock()
	defer g.flushing.Unlock()
	g.mu.Lock()
	if g.open == b {
		g.open = nil
	}
	g.mu.Unlock()
	b.err = g.Flush(b.items)
}
