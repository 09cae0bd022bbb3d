package stowage

// #include <stowage/c.h>
import "C"

import "fmt"

// Code is the kind of an Error. Test for one with errors.Is(err, stowage.NotFound).
type Code int

const (
	InvalidInput Code = C.STOWAGE_INVALID_INPUT // The text names the line, the object and the field.
	NotFound     Code = C.STOWAGE_NOT_FOUND
	Rejected     Code = C.STOWAGE_REJECTED     // The API server would refuse the pod.
	Conflict     Code = C.STOWAGE_CONFLICT     // The pod or the transaction is not in a state that allows the call.
	Unanswerable Code = C.STOWAGE_UNANSWERABLE // The pod is skipped or unknown, or an extender failed.
	Internal     Code = C.STOWAGE_INTERNAL     // Such as running out of memory. Close the cluster.
)

func (c Code) Error() string { return fmt.Sprintf("stowage error %d", int(c)) }

// Error is a call that was refused, and has changed nothing. A pod that fits nowhere is a result.
type Error struct {
	Code Code
	Text string
}

func (e *Error) Error() string { return e.Text }
func (e *Error) Unwrap() error { return e.Code }

func takeError(err *C.stowage_error) error {
	if err == nil {
		return nil
	}
	defer C.stowage_error_free(err)
	return &Error{Code(C.stowage_error_code(err)), C.GoString(C.stowage_error_text(err))}
}
