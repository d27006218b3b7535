package stage

import "sync"

// A pool runs a bounded number of tasks at once. It reuses its goroutines, which saves growing a stack for each message.
// Only one goroutine may call its methods.
type pool struct {
	// busy holds a token for each task in progress.
	busy chan struct{}
	// idle is received from by the goroutines that have no task.
	idle       chan func()
	goroutines sync.WaitGroup
}

func newPool(size int) *pool {
	return &pool{busy: make(chan struct{}, size), idle: make(chan func())}
}

func (p *pool) free() int { return cap(p.busy) - len(p.busy) }

func (p *pool) mostlyBusy() bool { return len(p.busy) > cap(p.busy)/2 }

// awaitFree returns once there is room for a task.
func (p *pool) awaitFree() {
	p.busy <- struct{}{}
	<-p.busy
}

// start gives a task to an idle goroutine, or else to a new one.
func (p *pool) start(task func()) {
	p.busy <- struct{}{}
	select {
	case p.idle <- task:
	default:
		p.goroutines.Go(func() { p.work(task) })
	}
}

func (p *pool) work(task func()) {
	for open := true; open; task, open = <-p.idle {
		task()
		<-p.busy
	}
}

// close returns once every task has finished.
func (p *pool) close() {
	close(p.idle)
	p.goroutines.Wait()
}
