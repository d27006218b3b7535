// Package batch lets concurrent callers share the cost of one signature or one fsync.
package batch

import (
	"errors"
	"sync"
)

// A Group flushes one batch at a time. Whatever comes meanwhile forms the next, so nothing waits for a timer.
type Group[T any] struct {
	// Flush is called by the first of each batch's callers.
	Flush func([]T) error
	// Capacity bounds the sizes in a batch, unless one item alone is over it.
	Capacity int

	flushing sync.Mutex
	mu       sync.Mutex
	open     *batch[T]
}

type batch[T any] struct {
	items []T
	size  int
	err   error
	done  chan struct{}
}

var errPanic = errors.New("the flush of a batch panicked")

// Do returns the result of the Flush that took the item.
func (g *Group[T]) Do(item T, size int) error {
	g.mu.Lock()
	first := g.open == nil || g.open.size+size > g.Capacity
	if first {
		g.open = &batch[T]{err: errPanic, done: make(chan struct{})}
	}
	b := g.open
	b.items, b.size = append(b.items, item), b.size+size
	g.mu.Unlock()
	if first {
		g.flush(b)
	}
	<-b.done
	return b.err
}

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
