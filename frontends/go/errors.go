package stowage

import "fmt"

// Code is the kind of an Error. Test for one with errors.Is(err, stowage.NotFound).
type Code int

const (
	InvalidInput Code = 1 // The text names the line, the object and the field.
	NotFound     Code = 2
	Rejected     Code = 3   // The API server would refuse the pod.
	Conflict     Code = 4   // The pod or the transaction is not in a state that allows the call.
	Unanswerable Code = 5   // The pod is skipped or unknown, or an extender failed.
	Internal     Code = 100 // Such as running out of memory. Close the cluster.
)

func (c Code) Error() string { return fmt.Sprintf("stowage error %d", int(c)) }

// Error is a call that was refused, and has changed nothing. A pod that fits nowhere is a result.
type Error struct {
	Code Code
	Text string
}

func (e *Error) Error() string { return e.Text }
func (e *Error) Unwrap() error { return e.Code }
