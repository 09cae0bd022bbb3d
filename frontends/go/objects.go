package stowage

import "context"

// Batch is the pods that a change left waiting.
type Batch struct {
	Size     int      // Rejected pods included.
	Warnings []string // What was odd about the input.
	handle   *batchHandle
}

func (s *Session) change(ctx context.Context, asked request) (*Batch, error) {
	given, err := s.call(ctx, asked)
	if err != nil {
		return nil, err
	}
	return &Batch{given.Size, given.Warnings, given.batch}, nil
}

func (s *Session) load(ctx context.Context, asked request, objects []any) (*Batch, error) {
	bytes, err := marshal(objects)
	if err != nil {
		return nil, err
	}
	asked.Objects = &input{bytes}
	return s.change(ctx, asked)
}

// Put adds or replaces objects that exist, all or none.
//
// Each is JSON as bytes or a string, anything that marshals to it, or a slice of those. A single one may be
// YAML. A typed object such as a corev1.Pod needs no kind and apiVersion.
func (s *Session) Put(ctx context.Context, objects ...any) (*Batch, error) {
	return s.load(ctx, request{Call: "put"}, objects)
}

// Apply takes objects as Put does, but as kubectl apply would: workloads become pods, and quotas count.
// Objects that name no namespace go into the one given, or "default" if that is empty.
func (s *Session) Apply(ctx context.Context, namespace string, objects ...any) (*Batch, error) {
	return s.load(ctx, request{Call: "apply", Namespace: namespace}, objects)
}

// Displace takes the pods off a node and makes them wait. DaemonSet, static and terminating pods stay.
func (s *Session) Displace(ctx context.Context, node string) (*Batch, error) {
	return s.change(ctx, request{Call: "displace", Node: node})
}

// Remove removes objects of one kind, such as "Node", and returns how many there were.
func (s *Session) Remove(ctx context.Context, kind, namespace string, names ...string) (int, error) {
	given, err := s.call(ctx, request{Call: "remove", Kind: kind, Namespace: namespace, Names: names})
	return given.Found, err
}

// RemovePods returns how many of the pods there were.
func (s *Session) RemovePods(ctx context.Context, pods ...string) (int, error) {
	given, err := s.call(ctx, request{Call: "removePods", Pods: pods})
	return given.Found, err
}

// Confirm records that assumed pods are bound, and returns how many of them were assumed.
func (s *Session) Confirm(ctx context.Context, pods ...string) (int, error) {
	given, err := s.call(ctx, request{Call: "confirm", Pods: pods})
	return given.Found, err
}

// Forget makes assumed pods wait again, and returns how many of them were assumed.
func (s *Session) Forget(ctx context.Context, pods ...string) (int, error) {
	given, err := s.call(ctx, request{Call: "forget", Pods: pods})
	return given.Found, err
}

// Assume gives a waiting pod room on a node, unchecked.
func (s *Session) Assume(ctx context.Context, pod, node string) error {
	_, err := s.call(ctx, request{Call: "assume", Pod: pod, Node: node})
	return err
}

// Nominate holds room for a waiting pod. An empty node drops its nomination.
func (s *Session) Nominate(ctx context.Context, pod, node string) error {
	_, err := s.call(ctx, request{Call: "nominate", Pod: pod, Node: node})
	return err
}
