package stowage

/*
#include <stowage/c.h>

void stowageProgress(void* context, size_t attempts, size_t pods);
*/
import "C"

import (
	"context"
	"runtime"
	"runtime/cgo"
	"unsafe"
)

// Preemption says what becomes of the victims of a pod that fits only by evicting them.
type Preemption int

const (
	Evict    Preemption = C.STOWAGE_EVICT    // They leave at once, and the pod takes the node.
	Nominate Preemption = C.STOWAGE_NOMINATE // They stay, and the pod waits with its room held.
	Report   Preemption = C.STOWAGE_REPORT   // Nothing changes. The row says what preemption would do.
)

// PlaceOptions may be left at their zero value.
type PlaceOptions struct {
	Preemption Preemption
	NoRetry    bool                     // Try each pod only once.
	NoMessages bool                     // Give unschedulable pods no message, which is quicker.
	Progress   func(attempts, pods int) // Called now and then. It must not call the cluster.
}

// Place places the pods of a batch that still wait or, if it is nil, every waiting pod.
//
// A pod that gets a node is assumed there. If ctx ends the call, the rows come with its error, and what
// was placed until then stays placed.
func (s *Session) Place(ctx context.Context, batch *Batch, options PlaceOptions) (Placements, error) {
	result, err := s.RollOut(ctx, batch, options)
	return result.Pods, err
}

// RollOut is like Place, and also says what became of each workload. See Options.Applying.
func (s *Session) RollOut(ctx context.Context, batch *Batch, options PlaceOptions) (Rollout, error) {
	defer runtime.KeepAlive(batch)
	var handle *C.stowage_batch
	if batch != nil {
		handle = batch.handle
	}
	return s.place(ctx, options, func(_ *arena, given *C.stowage_place_options, out **C.stowage_placements) *C.stowage_error {
		return C.stowage_place(s.handle, handle, given, out)
	})
}

// PlacePods is like Place, for these pods, which must all be waiting.
func (s *Session) PlacePods(ctx context.Context, pods []string, options PlaceOptions) (Placements, error) {
	result, err := s.place(ctx, options, func(memory *arena, given *C.stowage_place_options, out **C.stowage_placements) *C.stowage_error {
		return C.stowage_place_pods(s.handle, memory.texts(pods), C.size_t(len(pods)), given, out)
	})
	return result.Pods, err
}

// CountCopies returns how many more pods like this one fit, up to limit, evicting nobody.
func (s *Session) CountCopies(ctx context.Context, pod string, limit uint) (int, error) {
	var copies C.size_t
	err := s.supervise(ctx, PlaceOptions{}, func(memory *arena, given *C.stowage_place_options) *C.stowage_error {
		return C.stowage_count_copies(s.handle, memory.text(pod), C.size_t(limit), given, &copies)
	})
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return int(copies), err
}

func (s *Session) place(ctx context.Context, options PlaceOptions,
	function func(*arena, *C.stowage_place_options, **C.stowage_placements) *C.stowage_error) (Rollout, error) {
	var result Rollout
	var handle *C.stowage_placements
	defer func() { C.stowage_placements_free(handle) }()
	err := s.supervise(ctx, options, func(memory *arena, given *C.stowage_place_options) *C.stowage_error {
		return function(memory, given, &handle)
	})
	if err != nil {
		return result, err
	}

	var text *C.char
	if err := takeError(C.stowage_placements_workloads(handle, &text)); err != nil {
		return result, err
	}
	if err := takeJSON(text, &result); err != nil {
		return result, err
	}
	if err := takeError(C.stowage_placements_json(handle, &text)); err != nil {
		return result, err
	}
	if err := takeJSON(text, &result.Pods); err != nil || !C.stowage_placements_stopped(handle) {
		return result, err
	}
	return result, ctx.Err()
}

// watcher is what the library's progress callback reaches.
type watcher struct {
	ctx      context.Context
	progress func(attempts, pods int)
	stop     *C.stowage_stop
	panicked any
}

// supervise runs a long call. The library reports progress often, so that is where ctx is checked.
func (s *Session) supervise(ctx context.Context, options PlaceOptions,
	function func(*arena, *C.stowage_place_options) *C.stowage_error) error {
	given := C.stowage_place_options{
		size:        C.sizeof_stowage_place_options,
		preemption:  C.int(options.Preemption),
		no_retry:    C.bool(options.NoRetry),
		no_messages: C.bool(options.NoMessages),
	}
	if ctx.Done() == nil && options.Progress == nil {
		return s.call(ctx, func(memory *arena) *C.stowage_error { return function(memory, &given) })
	}

	var stop *C.stowage_stop
	if err := takeError(C.stowage_stop_new(&stop)); err != nil {
		return err
	}
	defer C.stowage_stop_free(stop)
	watch := &watcher{ctx: ctx, progress: options.Progress, stop: stop}
	handle := cgo.NewHandle(watch)
	defer handle.Delete()

	err := s.call(ctx, func(memory *arena) *C.stowage_error {
		given.stop, given.progress = stop, (*[0]byte)(C.stowageProgress)
		given.progress_context = memory.block(unsafe.Sizeof(handle))
		*(*cgo.Handle)(given.progress_context) = handle
		return function(memory, &given)
	})
	if watch.panicked != nil {
		panic(watch.panicked)
	}
	return err
}

//export stowageProgress
func stowageProgress(context unsafe.Pointer, attempts, pods C.size_t) {
	watch := (*cgo.Handle)(context).Value().(*watcher)
	defer func() {
		// A panic must not unwind through the library.
		if watch.panicked = recover(); watch.panicked != nil || watch.ctx.Err() != nil {
			C.stowage_stop_request(watch.stop)
		}
	}()
	if watch.progress != nil {
		watch.progress(int(attempts), int(pods))
	}
}
