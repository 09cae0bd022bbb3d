// Package stowage places pods as kube-scheduler does, on a cluster that stays in memory.
//
// With cgo it wraps libstowage.so, which it finds with pkg-config. Without, each cluster is a `stowage pipe`
// process. A Cluster is safe for concurrent use: changes take effect one after another, and each question sees
// the whole of the last one that was committed.
//
// A parameter called pod is a UID, or "namespace/name". Every call that takes a context refuses to start
// once it is done; those that place pods also stop midway.
package stowage

import (
	"context"
	"runtime"
	"sync"
)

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

	Program string // Without cgo: the stowage program. Empty is $STOWAGE, or else "stowage" on the PATH.
}

// Applying is a set of bits that say what Apply and placing its batch do. Any of them plays Kubernetes'
// controllers. Without one, a workload's old pods vanish and all its pods wait for a node.
type Applying uint64

const (
	Controllers Applying = 1 // Rollouts, autoscalers, hooks, and claims that bind at once.
	Replace     Applying = 2 // Old pods vanish, and all of a workload's pods are placed afresh.
	HPAMax      Applying = 4 // Autoscalers ask for their maximum.
)

// Session is what a Cluster and a Transaction both do.
type Session struct {
	lock    sync.RWMutex // Keeps Close from ending the backend under a call.
	backend backend
	serial  bool // The library takes one call at a time on a transaction.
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
	opened, warnings, err := openCluster(options)
	if err != nil {
		return nil, err
	}
	return &Cluster{newSession(opened, false), warnings}, nil
}

func newSession(opened backend, serial bool) *Session {
	session := &Session{backend: opened, serial: serial}
	runtime.SetFinalizer(session, (*Session).Close)
	return session
}

// Close frees the session, and rolls back a transaction that is still open. It may be called again.
func (s *Session) Close() {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.backend != nil {
		s.backend.close()
	}
	s.backend = nil
}

// call makes one call of the library. Its result is never nil.
func (s *Session) call(ctx context.Context, asked request) (*result, error) {
	given := &result{}
	if err := ctx.Err(); err != nil {
		return given, err
	}
	lock := s.lock.RLocker()
	if s.serial {
		lock = &s.lock
	}
	lock.Lock()
	defer lock.Unlock()
	if s.backend == nil {
		return given, &Error{Conflict, "the cluster or transaction is closed"}
	}
	return given, s.backend.call(&asked, given)
}

// supervise makes a long call. The library reports progress often, so that is where ctx is checked.
func (s *Session) supervise(ctx context.Context, asked request, progress func(done, total int)) (*result, error) {
	var panicked any
	if ctx.Done() != nil || progress != nil {
		asked.watch = func(done, total int) (goesOn bool) {
			defer func() { // A panic must not unwind through the library.
				if cause := recover(); cause != nil {
					panicked = cause
				}
				goesOn = panicked == nil && ctx.Err() == nil
			}()
			if progress != nil && panicked == nil {
				progress(done, total)
			}
			return
		}
	}
	given, err := s.call(ctx, asked)
	if panicked != nil {
		panic(panicked)
	}
	if (err != nil || given.Stopped) && ctx.Err() != nil {
		err = ctx.Err()
	}
	return given, err
}

// Begin opens the one transaction that can commit. Other changes are refused until it ends.
func (c *Cluster) Begin(ctx context.Context) (*Transaction, error) { return c.open(ctx, "begin") }

// Trial opens a transaction that cannot commit. Any number may be open, beside questions and changes.
func (c *Cluster) Trial(ctx context.Context) (*Transaction, error) { return c.open(ctx, "trial") }

func (c *Cluster) open(ctx context.Context, call string) (*Transaction, error) {
	given, err := c.call(ctx, request{Call: call})
	if err != nil {
		return nil, err
	}
	return &Transaction{newSession(given.opened, true)}, nil
}

// Savepoint marks the present state, for RollbackTo.
func (t *Transaction) Savepoint() (Savepoint, error) {
	given, err := t.call(context.Background(), request{Call: "savepoint"})
	return given.Savepoint, err
}

// RollbackTo undoes all since the savepoint, which stays usable. Later savepoints end.
func (t *Transaction) RollbackTo(savepoint Savepoint) error {
	_, err := t.call(context.Background(), request{Call: "rollbackTo", Savepoint: savepoint})
	return err
}

// Commit keeps the changes and ends the transaction.
func (t *Transaction) Commit() error {
	_, err := t.call(context.Background(), request{Call: "commit"})
	return err
}

// Rollback undoes the changes and ends the transaction.
func (t *Transaction) Rollback() error {
	_, err := t.call(context.Background(), request{Call: "rollback"})
	return err
}
