package stowage

// #include <stowage/c.h>
import "C"

import (
	"context"
	"runtime"
	"unsafe"
)

// Batch is the pods that a change left waiting.
type Batch struct {
	Size     int      // Rejected pods included.
	Warnings []string // What was odd about the input.
	handle   *C.stowage_batch
}

func (s *Session) change(ctx context.Context, function func(*arena, **C.stowage_batch) *C.stowage_error) (*Batch, error) {
	var handle *C.stowage_batch
	if err := s.call(ctx, func(memory *arena) *C.stowage_error { return function(memory, &handle) }); err != nil {
		return nil, err
	}
	batch := &Batch{int(C.stowage_batch_size(handle)), copyStrings(C.stowage_batch_warnings(handle)), handle}
	runtime.SetFinalizer(batch, func(b *Batch) { C.stowage_batch_free(b.handle) })
	return batch, nil
}

func start(bytes []byte) *C.char {
	if len(bytes) == 0 {
		return nil
	}
	return (*C.char)(unsafe.Pointer(&bytes[0]))
}

// Put adds or replaces objects that exist, all or none.
//
// Each is JSON as bytes or a string, anything that marshals to it, or a slice of those. A single one may be
// YAML. A typed object such as a corev1.Pod needs no kind and apiVersion.
func (s *Session) Put(ctx context.Context, objects ...any) (*Batch, error) {
	bytes, err := marshal(objects)
	if err != nil {
		return nil, err
	}
	return s.change(ctx, func(_ *arena, out **C.stowage_batch) *C.stowage_error {
		return C.stowage_put(s.handle, start(bytes), C.size_t(len(bytes)), out)
	})
}

// Apply takes objects as Put does, but as kubectl apply would: workloads become pods, and quotas count.
// Objects that name no namespace go into the one given, or "default" if that is empty.
func (s *Session) Apply(ctx context.Context, namespace string, objects ...any) (*Batch, error) {
	bytes, err := marshal(objects)
	if err != nil {
		return nil, err
	}
	return s.change(ctx, func(memory *arena, out **C.stowage_batch) *C.stowage_error {
		return C.stowage_apply(s.handle, start(bytes), C.size_t(len(bytes)), memory.text(namespace), out)
	})
}

// Displace takes the pods off a node and makes them wait. DaemonSet, static and terminating pods stay.
func (s *Session) Displace(ctx context.Context, node string) (*Batch, error) {
	return s.change(ctx, func(memory *arena, out **C.stowage_batch) *C.stowage_error {
		return C.stowage_displace(s.handle, memory.text(node), out)
	})
}

// each calls a function for every name, and returns how many it found.
func (s *Session) each(ctx context.Context, names []string, function func(*arena, *C.char, *C.bool) *C.stowage_error) (int, error) {
	count := 0
	err := s.call(ctx, func(memory *arena) *C.stowage_error {
		for _, name := range names {
			var found C.bool
			if err := function(memory, memory.text(name), &found); err != nil {
				return err
			}
			if found {
				count++
			}
		}
		return nil
	})
	return count, err
}

// Remove removes objects of one kind, such as "Node", and returns how many there were.
func (s *Session) Remove(ctx context.Context, kind, namespace string, names ...string) (int, error) {
	return s.each(ctx, names, func(memory *arena, name *C.char, found *C.bool) *C.stowage_error {
		return C.stowage_remove(s.handle, memory.text(kind), memory.text(namespace), name, found)
	})
}

// RemovePods returns how many of the pods there were.
func (s *Session) RemovePods(ctx context.Context, pods ...string) (int, error) {
	return s.each(ctx, pods, func(_ *arena, pod *C.char, found *C.bool) *C.stowage_error {
		return C.stowage_remove_pod(s.handle, pod, found)
	})
}

// Confirm records that assumed pods are bound, and returns how many of them were assumed.
func (s *Session) Confirm(ctx context.Context, pods ...string) (int, error) {
	return s.each(ctx, pods, func(_ *arena, pod *C.char, found *C.bool) *C.stowage_error {
		return C.stowage_confirm(s.handle, pod, found)
	})
}

// Forget makes assumed pods wait again, and returns how many of them were assumed.
func (s *Session) Forget(ctx context.Context, pods ...string) (int, error) {
	return s.each(ctx, pods, func(_ *arena, pod *C.char, found *C.bool) *C.stowage_error {
		return C.stowage_forget(s.handle, pod, found)
	})
}

// Assume gives a waiting pod room on a node, unchecked.
func (s *Session) Assume(ctx context.Context, pod, node string) error {
	return s.call(ctx, func(memory *arena) *C.stowage_error {
		return C.stowage_assume(s.handle, memory.text(pod), memory.text(node))
	})
}

// Nominate holds room for a waiting pod. An empty node drops its nomination.
func (s *Session) Nominate(ctx context.Context, pod, node string) error {
	return s.call(ctx, func(memory *arena) *C.stowage_error {
		return C.stowage_nominate(s.handle, memory.text(pod), memory.text(node))
	})
}
