package batch

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func TestEachCallerGetsTheResultOfItsOwnBatch(t *testing.T) {
	const callers, spoiler = 200, 77
	var batches [][]int
	g := &Group[int]{Capacity: 8, Flush: func(items []int) error {
		runtime.Gosched()
		batches = append(batches, items)
		if slices.Contains(items, spoiler) {
			return errors.New("spoilt")
		}
		return nil
	}}
	var all sync.WaitGroup
	failed := make([]bool, callers)
	for i := range callers {
		all.Go(func() { failed[i] = g.Do(i, 1) != nil })
	}
	all.Wait()
	if flushed := slices.Concat(batches...); len(flushed) != callers || len(slices.Compact(slices.Sorted(slices.Values(flushed)))) != callers {
		t.Fatalf("not each item was flushed once: %v", batches)
	}
	for _, items := range batches {
		for _, i := range items {
			if len(items) > g.Capacity || failed[i] != slices.Contains(items, spoiler) {
				t.Errorf("item %d of %v: failed is %t", i, items, failed[i])
			}
		}
	}
}

func TestAPanicLeavesTheGroupUsable(t *testing.T) {
	g := &Group[func()]{Flush: func(items []func()) error { items[0](); return nil }}
	func() {
		defer func() { _ = recover() }()
		t.Errorf("the panic was swallowed: %v", g.Do(func() { panic("on purpose") }, 1))
	}()
	if err := g.Do(func() {}, 1); err != nil {
		t.Error(err)
	}
}
