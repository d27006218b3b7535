package stage

import "sync"

// order lines up tasks that share a key. The zero value is ready to use.
type order struct {
	mu   sync.Mutex
	last map[string]chan struct{}
}

// join puts a task last in line for each of its keys. The task calls await before it works, and leave afterwards.
func (o *order) join(keys []string) (await, leave func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.last == nil {
		o.last = map[string]chan struct{}{}
	}
	done := make(chan struct{})
	var ahead []chan struct{}
	for _, key := range keys {
		if previous := o.last[key]; previous != nil && previous != done {
			ahead = append(ahead, previous)
		}
		o.last[key] = done
	}
	await = func() {
		for _, previous := range ahead {
			<-previous
		}
	}
	leave = func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		close(done)
		for _, key := range keys {
			if o.last[key] == done {
				delete(o.last, key)
			}
		}
	}
	return await, leave
}
