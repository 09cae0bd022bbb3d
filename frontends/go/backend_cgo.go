//go:build cgo

package stowage

/*
#cgo pkg-config: stowage
#include <stdlib.h>
#include <stowage/c.h>

void stowageProgress(void* context, size_t attempts, size_t pods);
*/
import "C"

import (
	"encoding/json"
	"runtime"
	"runtime/cgo"
	"strings"
	"unsafe"
)

// Version returns that of the library, such as "0.1.0".
func Version() string { return C.GoString(C.stowage_version()) }

type library struct{ session *C.stowage_session }

type batchHandle struct{ batch *C.stowage_batch }

func openCluster(options Options) (backend, []string, error) {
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
	var opened library
	var warnings *C.stowage_strings
	err := takeError(C.stowage_cluster_new(&given, &opened.session, &warnings))
	return opened, takeStrings(warnings), err
}

func (l library) close() { C.stowage_session_free(l.session) }

func (l library) call(asked *request, given *result) error {
	var memory arena
	defer memory.free()
	pod, node := memory.text(asked.Pod), memory.text(asked.Node)
	var opened library
	var names *C.stowage_strings
	var text *C.char
	var err *C.stowage_error
	var into any // For text.
	switch asked.Call {
	case "begin":
		err = C.stowage_begin(l.session, &opened.session)
	case "trial":
		err = C.stowage_trial(l.session, &opened.session)
	case "savepoint":
		err = C.stowage_savepoint(l.session, (*C.uint64_t)(&given.Savepoint))
	case "rollbackTo":
		err = C.stowage_rollback_to(l.session, C.uint64_t(asked.Savepoint))
	case "commit":
		err = C.stowage_commit(l.session)
	case "rollback":
		err = C.stowage_rollback(l.session)
	case "put", "apply", "displace":
		err = l.change(&memory, asked, given)
	case "remove", "removePods", "confirm", "forget":
		err = l.each(&memory, asked, given)
	case "assume":
		err = C.stowage_assume(l.session, pod, node)
	case "nominate":
		err = C.stowage_nominate(l.session, pod, node)
	case "feasibleNodes":
		err = C.stowage_feasible_nodes(l.session, pod, &names)
	case "nodes":
		err = C.stowage_nodes(l.session, &names)
	case "selfCheck":
		err = C.stowage_self_check(l.session, &names)
	case "explain":
		err, into = C.stowage_explain(l.session, pod, &text), &given.Explanation
	case "pods":
		err, into = C.stowage_pods(l.session, nil, &text), &given.pods
	case "podsOn":
		err, into = C.stowage_pods(l.session, node, &text), &given.pods
	case "findPod":
		err, into = C.stowage_find_pod(l.session, pod, &text), &given.Pod
	default:
		return l.longCall(&memory, asked, given)
	}
	given.opened, given.Names = opened, takeStrings(names)
	if err != nil || into == nil {
		return takeError(err)
	}
	return json.Unmarshal(takeJSON(text), into)
}

func (l library) change(memory *arena, asked *request, given *result) (err *C.stowage_error) {
	var batch *C.stowage_batch
	switch asked.Call {
	case "put":
		err = C.stowage_put(l.session, start(asked.Objects.Bytes), C.size_t(len(asked.Objects.Bytes)), &batch)
	case "apply":
		err = C.stowage_apply(l.session, start(asked.Objects.Bytes), C.size_t(len(asked.Objects.Bytes)),
			memory.text(asked.Namespace), &batch)
	default:
		err = C.stowage_displace(l.session, memory.text(asked.Node), &batch)
	}
	given.Size, given.Warnings = int(C.stowage_batch_size(batch)), copyStrings(C.stowage_batch_warnings(batch))
	given.batch = &batchHandle{batch}
	runtime.SetFinalizer(given.batch, func(handle *batchHandle) { C.stowage_batch_free(handle.batch) })
	return err
}

func (l library) each(memory *arena, asked *request, given *result) (err *C.stowage_error) {
	names := asked.Pods
	if asked.Call == "remove" {
		names = asked.Names
	}
	for i := 0; i < len(names) && err == nil; i++ {
		var found C.bool
		switch name := memory.text(names[i]); asked.Call {
		case "remove":
			err = C.stowage_remove(l.session, memory.text(asked.Kind), memory.text(asked.Namespace), name, &found)
		case "removePods":
			err = C.stowage_remove_pod(l.session, name, &found)
		case "confirm":
			err = C.stowage_confirm(l.session, name, &found)
		default:
			err = C.stowage_forget(l.session, name, &found)
		}
		if found {
			given.Found++
		}
	}
	return err
}

// watcher is what the library's progress callback reaches.
type watcher struct {
	watch func(done, total int) bool
	stop  *C.stowage_stop
}

//export stowageProgress
func stowageProgress(context unsafe.Pointer, done, total C.size_t) {
	if found := (*cgo.Handle)(context).Value().(*watcher); !found.watch(int(done), int(total)) {
		C.stowage_stop_request(found.stop)
	}
}

func (l library) longCall(memory *arena, asked *request, given *result) error {
	options := C.stowage_place_options{
		size:        C.sizeof_stowage_place_options,
		preemption:  C.int(asked.preemption),
		no_retry:    C.bool(asked.NoRetry),
		no_messages: C.bool(asked.NoMessages),
	}
	if asked.watch != nil {
		var stop *C.stowage_stop
		if err := takeError(C.stowage_stop_new(&stop)); err != nil {
			return err
		}
		defer C.stowage_stop_free(stop)
		handle := cgo.NewHandle(&watcher{asked.watch, stop})
		defer handle.Delete()
		options.stop, options.progress = stop, (*[0]byte)(C.stowageProgress)
		options.progress_context = memory.block(unsafe.Sizeof(handle))
		*(*cgo.Handle)(options.progress_context) = handle
	}

	var rows *C.stowage_placements
	var err *C.stowage_error
	switch asked.Call {
	case "countCopies":
		var copies C.size_t
		err = C.stowage_count_copies(l.session, memory.text(asked.Pod), C.size_t(asked.Limit), &options, &copies)
		given.Copies = int(copies)
	case "placePods":
		err = C.stowage_place_pods(l.session, memory.texts(asked.Pods), C.size_t(len(asked.Pods)), &options, &rows)
	case "place":
		var batch *C.stowage_batch
		if asked.batch != nil {
			batch = asked.batch.batch
		}
		err = C.stowage_place(l.session, batch, &options, &rows)
		runtime.KeepAlive(asked.batch)
	default:
		var text *C.char
		err = C.stowage_ask(l.session, start(asked.question), C.size_t(len(asked.question)), &options, &text)
		given.answer = takeJSON(text)
	}
	if rows == nil {
		return takeError(err)
	}
	return takePlacements(rows, given)
}

func takePlacements(rows *C.stowage_placements, given *result) error {
	defer C.stowage_placements_free(rows)
	given.Stopped = bool(C.stowage_placements_stopped(rows))
	var text *C.char
	if err := takeError(C.stowage_placements_workloads(rows, &text)); err != nil {
		return err
	}
	if err := json.Unmarshal(takeJSON(text), given); err != nil {
		return err
	}
	if err := takeError(C.stowage_placements_json(rows, &text)); err != nil {
		return err
	}
	return json.Unmarshal(takeJSON(text), &given.placements)
}
