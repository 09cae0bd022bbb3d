//go:build !cgo

package stowage

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
)

// Version returns that of the program, such as "0.1.0". It is empty if the program cannot be run.
func Version() string {
	output, _ := exec.Command(programOf(Options{}), "--version").Output()
	if words := strings.Fields(string(output)); len(words) > 1 {
		return words[1]
	}
	return ""
}

func programOf(options Options) string {
	for _, named := range []string{options.Program, os.Getenv("STOWAGE")} {
		if named != "" {
			return named
		}
	}
	return "stowage"
}

// process is one `stowage pipe`, which a cluster and its transactions share. It takes one call at a time.
type process struct {
	lock     sync.Mutex
	command  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	errors   bytes.Buffer
	sessions int
	ended    error

	releaseLock sync.Mutex // Of its own, as a finalizer must not wait for a long call.
	released    []int64
}

type pipe struct {
	*process
	session int64 // 0 is the cluster.
}

type batchHandle struct {
	owner  *process
	number int64
}

func openCluster(options Options) (_ backend, warnings []string, err error) {
	if options.Applying > Controllers|Replace|HPAMax {
		return nil, nil, &Error{InvalidInput, "Applying has a bit that is not known"}
	}
	started := &process{command: exec.Command(programOf(options), "pipe"), sessions: 1}
	started.command.Stderr = &started.errors
	started.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the host to handle.
	var replies io.Reader
	if started.requests, err = started.command.StdinPipe(); err == nil {
		replies, err = started.command.StdoutPipe()
	}
	if err == nil {
		err = started.command.Start()
	}
	if err != nil {
		return nil, nil, &Error{Internal, fmt.Sprintf("without cgo, the stowage program is needed: %v", err)}
	}
	started.replies = bufio.NewReaderSize(replies, 1<<16)

	fields := map[string]any{
		"call": "open", "configuration": string(options.Configuration), "threads": options.Threads,
		"adopt": options.Adopt, "noCache": options.NoCache, "kubernetesVersion": options.KubernetesVersion,
		"featureGates": options.FeatureGates, "controllers": options.Applying != 0,
		"replace": options.Applying&Replace != 0, "hpaMax": options.Applying&HPAMax != 0,
		"admissionPlugins": options.AdmissionPlugins, "ignoredKinds": options.IgnoredKinds}
	if options.Seed != nil {
		fields["seed"] = int64(*options.Seed)
	}
	if len(options.Kinds) > 0 {
		fields["kinds"] = input{options.Kinds}
	}
	var given result
	line, _ := json.Marshal(fields)
	if err := started.exchange(line, nil, &given); err != nil {
		started.end(nil)
		return nil, nil, err
	}
	return pipe{process: started}, nilIfEmpty(given.Warnings), nil
}

func (p pipe) close() {
	if p.session != 0 {
		_ = p.call(&request{Call: "close"}, &result{}) // If the process has ended, so has the transaction.
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.sessions--; p.sessions == 0 {
		p.end(io.EOF)
	}
}

// end waits for the process, and returns the error that every later call gets.
func (p *process) end(cause error) error {
	if p.ended == nil {
		p.requests.Close()
		if err := p.command.Wait(); err != nil {
			cause = err
		}
		p.ended = &Error{Internal, strings.TrimSpace(fmt.Sprintf("stowage pipe has ended (%v) %s", cause, &p.errors))}
	}
	return p.ended
}

func (p pipe) call(asked *request, given *result) (err error) {
	defer func() {
		if err != nil { // Then nothing was released.
			p.release(asked.released...)
		}
	}()
	line, err := p.encode(asked)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(asked.batch)
	p.lock.Lock()
	defer p.lock.Unlock()
	if asked.Call == "" {
		return p.exchange(line, asked.watch, &given.answer)
	}
	numbered := struct {
		*result
		Batch, Session int64
		Pods           any
	}{result: given, Pods: &given.pods}
	if strings.HasPrefix(asked.Call, "place") {
		numbered.Pods = &given.placements
	}
	if err := p.exchange(line, asked.watch, &numbered); err != nil {
		return err
	}
	given.Names, given.Warnings = nilIfEmpty(given.Names), nilIfEmpty(given.Warnings)
	given.Workloads = nilIfEmpty(given.Workloads)
	if numbered.Session != 0 {
		given.opened = pipe{p.process, numbered.Session}
		p.sessions++
	}
	if numbered.Batch != 0 {
		given.batch = &batchHandle{p.process, numbered.Batch}
		runtime.SetFinalizer(given.batch, func(handle *batchHandle) { handle.owner.release(handle.number) })
	}
	return nil
}

// release has the next request say that these batches are no longer needed.
func (p *process) release(batches ...int64) {
	p.releaseLock.Lock()
	defer p.releaseLock.Unlock()
	p.released = append(p.released, batches...)
}

// encode gives one line, with the fields of the call or question and those that only the pipe needs.
func (p pipe) encode(asked *request) ([]byte, error) {
	own := map[string]any{"session": p.session}
	if asked.watch != nil {
		own["watch"] = true
	}
	if asked.preemption != Evict {
		own["preemption"] = map[Preemption]string{Nominate: "nominate", Report: "report"}[asked.preemption]
		if own["preemption"] == "" {
			return nil, &Error{InvalidInput, "the Preemption is not known"}
		}
	}
	if asked.batch != nil {
		if asked.batch.owner != p.process {
			return nil, &Error{InvalidInput, "the batch is of another cluster"}
		}
		own["batch"] = asked.batch.number
	}
	p.releaseLock.Lock()
	own["release"], asked.released, p.released = p.released, p.released, nil
	p.releaseLock.Unlock()

	if uint64(asked.Limit) > math.MaxInt64 {
		asked.Limit >>= 1
	}
	line := asked.question
	if line == nil {
		line, _ = json.Marshal(asked)
	}
	if len(line) <= len("{}") || line[0] != '{' {
		return nil, &Error{InvalidInput, "the question must be an object with the field question"}
	}
	more, _ := json.Marshal(own)
	more[0] = ','
	return append(line[:len(line)-1], more...), nil
}

func (p *process) exchange(line []byte, watch func(done, total int) bool, into any) error {
	for p.ended == nil {
		_, err := p.requests.Write(append(line, '\n'))
		if err == nil {
			line, err = p.replies.ReadBytes('\n')
		}
		if err != nil {
			return p.end(err)
		}
		reply := struct {
			Result   any
			Error    *struct{ Code, Message string }
			Progress *struct{ Done, Total int }
		}{Result: into}
		if err := json.Unmarshal(line, &reply); err != nil {
			return &Error{Internal, err.Error()}
		}
		if reply.Error != nil {
			return &Error{codes[reply.Error.Code], reply.Error.Message}
		}
		if reply.Progress == nil {
			return nil
		}
		line, _ = json.Marshal(watch(reply.Progress.Done, reply.Progress.Total))
	}
	return p.ended
}

var codes = map[string]Code{"invalidInput": InvalidInput, "notFound": NotFound, "rejected": Rejected,
	"conflict": Conflict, "unanswerable": Unanswerable, "internal": Internal}

// As with cgo.
func nilIfEmpty[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}
