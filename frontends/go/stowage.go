// Package stowage places pods as kube-scheduler does, on a cluster that stays in memory.
//
// It wraps libstowage.so, which it finds with pkg-config. A Cluster is safe for concurrent use: changes take
// effect one after another, and each question sees the whole of the last one that was committed.
//
// A parameter called pod is a UID, or "namespace/name". Every call that takes a context refuses to start
// once it is done; those that place pods also stop midway.
package stowage

/*
#cgo pkg-config: stowage
#include <stdlib.h>
#include <stowage/c.h>
*/
import "C"

import (
	"context"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// Version returns that of the library, such as "0.1.0".
func Version() string { return C.GoString(C.stowage_version()) }

// Options are fixed for the life of a cluster. The zero value is kube-scheduler's default profile.
type Options struct {
	Configuration []byte   // A KubeSchedulerConfiguration, as JSON or YAML.
	Threads       int      // 0 uses every core.
	Seed          *uint64  // Breaks ties at random, repeatably, and not by node name.
	Adopt         []string // Scheduler names whose pods go to the first profile.
	NoCache       bool

	KubernetesVersion string // The release to behave as, from "1.31" to "1.37". Empty is 1.34.
	FeatureGates      string // As in Kubernetes: "A=true,B=false".

	Applying         Applying
	AdmissionPlugins []string // To turn on, such as "ExtendedResourceToleration", or with a '-' off.
	Kinds            []byte   // More rows for the table of custom kinds. It needs Applying.
	IgnoredKinds     []string // Kinds that make no pods, as "Kind" or "Kind.group". It needs Applying.
}

// Applying is a set of bits that say what Apply and placing its batch do. Any of them plays Kubernetes'
// controllers. Without one, a workload's old pods vanish and all its pods wait for a node.
type Applying uint64

const (
	Controllers Applying = C.STOWAGE_CONTROLLERS // Rollouts, autoscalers, hooks, and claims that bind at once.
	Replace     Applying = C.STOWAGE_REPLACE     // Old pods vanish, and all of a workload's pods are placed afresh.
	HPAMax      Applying = C.STOWAGE_HPA_MAX     // Autoscalers ask for their maximum.
)

// Session is what a Cluster and a Transaction both do.
type Session struct {
	lock   sync.RWMutex // Keeps Close from freeing the handle under a call.
	handle *C.stowage_session
	serial bool // The library takes one call at a time on a transaction.
}

// Cluster holds nodes, pods and the other objects that placement reads.
type Cluster struct {
	*Session
	Warnings []string // What was odd about the configuration.
}

// Transaction holds changes that nobody else sees before Commit.
type Transaction struct{ *Session }

// Savepoint names a state of one transaction.
type Savepoint uint64

// NewCluster returns an empty cluster. Close it when done.
func NewCluster(options Options) (*Cluster, error) {
	var memory arena
	defer memory.free()
	given := C.stowage_options{
		size:          C.sizeof_stowage_options,
		configuration: memory.text(string(options.Configuration)),
		adopt:         memory.texts(options.Adopt),
		adopt_count:   C.size_t(len(options.Adopt)),
		threads:       C.int(options.Threads),
		no_cache:      C.bool(options.NoCache),

		kubernetes_version: memory.text(options.KubernetesVersion),
		feature_gates:      memory.text(options.FeatureGates),
		applying:           C.uint64_t(options.Applying),
		admission_plugins:  memory.text(strings.Join(options.AdmissionPlugins, ",")),
	}
	if len(options.Kinds) > 0 {
		given.kinds = memory.text(string(options.Kinds))
	}
	if len(options.IgnoredKinds) > 0 {
		given.ignored_kinds = memory.text(strings.Join(options.IgnoredKinds, ","))
	}
	if options.Seed != nil {
		given.use_seed, given.seed = true, C.uint64_t(*options.Seed)
	}
	var handle *C.stowage_session
	var warnings *C.stowage_strings
	if err := takeError(C.stowage_cluster_new(&given, &handle, &warnings)); err != nil {
		return nil, err
	}
	return &Cluster{newSession(handle, false), takeStrings(warnings)}, nil
}

func newSession(handle *C.stowage_session, serial bool) *Session {
	session := &Session{handle: handle, serial: serial}
	runtime.SetFinalizer(session, (*Session).Close)
	return session
}

// Close frees the session, and rolls back a transaction that is still open. It may be called again.
func (s *Session) Close() {
	s.lock.Lock()
	defer s.lock.Unlock()
	C.stowage_session_free(s.handle)
	s.handle = nil
}

// call runs one function of the library. Text that it allocates in memory is freed afterwards.
func (s *Session) call(ctx context.Context, function func(memory *arena) *C.stowage_error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	lock := s.lock.RLocker()
	if s.serial {
		lock = &s.lock
	}
	lock.Lock()
	defer lock.Unlock()
	if s.handle == nil {
		return &Error{Conflict, "the cluster or transaction is closed"}
	}
	var memory arena
	defer memory.free()
	return takeError(function(&memory))
}

// Begin opens the one transaction that can commit. Other changes are refused until it ends.
func (c *Cluster) Begin(ctx context.Context) (*Transaction, error) {
	return c.open(ctx, func(out **C.stowage_session) *C.stowage_error { return C.stowage_begin(c.handle, out) })
}

// Trial opens a transaction that cannot commit. Any number may be open, beside questions and changes.
func (c *Cluster) Trial(ctx context.Context) (*Transaction, error) {
	return c.open(ctx, func(out **C.stowage_session) *C.stowage_error { return C.stowage_trial(c.handle, out) })
}

func (c *Cluster) open(ctx context.Context, function func(**C.stowage_session) *C.stowage_error) (*Transaction, error) {
	var handle *C.stowage_session
	if err := c.call(ctx, func(*arena) *C.stowage_error { return function(&handle) }); err != nil {
		return nil, err
	}
	return &Transaction{newSession(handle, true)}, nil
}

// Savepoint marks the present state, for RollbackTo.
func (t *Transaction) Savepoint() (Savepoint, error) {
	var savepoint C.uint64_t
	err := t.call(context.Background(), func(*arena) *C.stowage_error { return C.stowage_savepoint(t.handle, &savepoint) })
	return Savepoint(savepoint), err
}

// RollbackTo undoes all since the savepoint, which stays usable. Later savepoints end.
func (t *Transaction) RollbackTo(savepoint Savepoint) error {
	return t.call(context.Background(), func(*arena) *C.stowage_error {
		return C.stowage_rollback_to(t.handle, C.uint64_t(savepoint))
	})
}

// Commit keeps the changes and ends the transaction.
func (t *Transaction) Commit() error {
	return t.call(context.Background(), func(*arena) *C.stowage_error { return C.stowage_commit(t.handle) })
}

// Rollback undoes the changes and ends the transaction.
func (t *Transaction) Rollback() error {
	return t.call(context.Background(), func(*arena) *C.stowage_error { return C.stowage_rollback(t.handle) })
}

// arena holds C memory for the length of one call.
type arena []unsafe.Pointer

func (a *arena) text(text string) *C.char {
	copied := C.CString(text)
	*a = append(*a, unsafe.Pointer(copied))
	return copied
}

func (a *arena) block(size uintptr) unsafe.Pointer {
	block := C.calloc(1, C.size_t(size))
	*a = append(*a, block)
	return block
}

func (a *arena) texts(texts []string) **C.char {
	list := (**C.char)(a.block(uintptr(len(texts)+1) * unsafe.Sizeof(uintptr(0))))
	items := unsafe.Slice(list, len(texts))
	for i, text := range texts {
		items[i] = a.text(text)
	}
	return list
}

func (a *arena) free() {
	for _, block := range *a {
		C.free(block)
	}
}

func copyStrings(list *C.stowage_strings) []string {
	var texts []string
	for i, size := C.size_t(0), C.stowage_strings_size(list); i < size; i++ {
		texts = append(texts, C.GoString(C.stowage_strings_at(list, i)))
	}
	return texts
}

func takeStrings(list *C.stowage_strings) []string {
	defer C.stowage_strings_free(list)
	return copyStrings(list)
}
