package stage

import (
	"slices"
	"testing"
	"testing/synctest"
)

func TestTasksWaitOnlyForThoseAheadThatShareAKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var o order
		var leaves []func()
		lines := [][]string{{"a"}, {"b", "b"}, {"b", "a"}, {"a"}, nil}
		started := make(chan int, len(lines))
		for i, keys := range lines {
			await, leave := o.join(keys)
			leaves = append(leaves, leave)
			go func() { await(); started <- i }()
		}
		wantStarted := func(want ...int) {
			t.Helper()
			var got []int
			for synctest.Wait(); len(started) > 0; {
				got = append(got, <-started)
			}
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Errorf("tasks %v started, want %v", got, want)
			}
		}

		wantStarted(0, 1, 4)
		leaves[0]()
		wantStarted()
		leaves[1]()
		wantStarted(2)
		leaves[2]()
		wantStarted(3)
		leaves[3]()
		if len(o.last) != 0 {
			t.Errorf("keys are left behind: %v", o.last)
		}
	})
}
