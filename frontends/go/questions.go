package stowage

// #include <stowage/c.h>
import "C"

import (
	"context"
	"encoding/json"
)

// FeasibleNodes returns the nodes that a waiting pod fits on now, in name order.
func (s *Session) FeasibleNodes(ctx context.Context, pod string) ([]string, error) {
	return s.list(ctx, func(memory *arena, out **C.stowage_strings) *C.stowage_error {
		return C.stowage_feasible_nodes(s.handle, memory.text(pod), out)
	})
}

// Explain says what would happen if a waiting pod were placed now, and why.
func (s *Session) Explain(ctx context.Context, pod string) (explanation *Explanation, err error) {
	err = s.decode(ctx, &explanation, func(memory *arena, out **C.char) *C.stowage_error {
		return C.stowage_explain(s.handle, memory.text(pod), out)
	})
	return explanation, err
}

// Nodes returns the names of the nodes, in order.
func (s *Session) Nodes(ctx context.Context) ([]string, error) {
	return s.list(ctx, func(_ *arena, out **C.stowage_strings) *C.stowage_error { return C.stowage_nodes(s.handle, out) })
}

// Pods returns every pod, in the order in which they came.
func (s *Session) Pods(ctx context.Context) (pods []PodInfo, err error) {
	err = s.decode(ctx, &pods, func(_ *arena, out **C.char) *C.stowage_error { return C.stowage_pods(s.handle, nil, out) })
	return pods, err
}

// PodsOn returns the pods on a node.
func (s *Session) PodsOn(ctx context.Context, node string) (pods []PodInfo, err error) {
	err = s.decode(ctx, &pods, func(memory *arena, out **C.char) *C.stowage_error {
		return C.stowage_pods(s.handle, memory.text(node), out)
	})
	return pods, err
}

// FindPod returns nil if there is no such pod.
func (s *Session) FindPod(ctx context.Context, pod string) (info *PodInfo, err error) {
	err = s.decode(ctx, &info, func(memory *arena, out **C.char) *C.stowage_error {
		return C.stowage_find_pod(s.handle, memory.text(pod), out)
	})
	return info, err
}

// SelfCheck rebuilds totals, counters and caches from the objects, and names each difference.
func (s *Session) SelfCheck(ctx context.Context) ([]string, error) {
	return s.list(ctx, func(_ *arena, out **C.stowage_strings) *C.stowage_error { return C.stowage_self_check(s.handle, out) })
}

func (s *Session) list(ctx context.Context, function func(*arena, **C.stowage_strings) *C.stowage_error) ([]string, error) {
	var list *C.stowage_strings
	err := s.call(ctx, func(memory *arena) *C.stowage_error { return function(memory, &list) })
	return takeStrings(list), err
}

func (s *Session) decode(ctx context.Context, into any, function func(*arena, **C.char) *C.stowage_error) error {
	var text *C.char
	if err := s.call(ctx, func(memory *arena) *C.stowage_error { return function(memory, &text) }); err != nil {
		return err
	}
	return takeJSON(text, into)
}

func takeJSON(text *C.char, into any) error {
	defer C.stowage_json_free(text)
	return json.Unmarshal([]byte(C.GoString(text)), into)
}
