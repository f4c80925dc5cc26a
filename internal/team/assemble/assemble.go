// Package assemble makes one commit's index from its uploads and its source.
//
// All of those are a stranger's. So the work is done by a child process with a limit
// on its memory, which on Linux can reach only its own folder and start no program:
// manifests name other folders, and the languages would read them.
//
// Bundles count first, then SCIP indexes laid over the source, and last the outline
// that a SCIP index gives by itself.
package assemble

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sextant-nav/sextant/internal/team/records"
)

// Order says what to make an index from. All its paths are inside Dir.
type Order struct {
	Dir    string
	Commit string
	// Uploads are oldest first.
	Uploads []Upload
	// Source is the folder of the commit's files, if they could be had.
	Source string
	// MaxExpanded bounds a bundle, and Memory the process, in bytes.
	MaxExpanded, Memory int64
	// Unconfined lets source be parsed where the child cannot be confined.
	Unconfined bool
}

// Upload is an upload in a file.
type Upload struct {
	ID                        records.ID
	Kind, Root, Indexer, File string
}

// The files that a finished order leaves in its folder.
const (
	ArchiveFile = "index.archive"
	BundleFile  = "index.bundle"
)

// Error is a failure for which the uploads or the source are to blame.
type Error struct{ Reason string }

func (e *Error) Error() string { return e.Reason }

// ErrUnconfined means that source was not parsed, since this system cannot confine the parser.
var ErrUnconfined = errors.New("this system cannot confine the parser, which takes Linux with Landlock; if it trusts all its tenants, the operator can pass --unconfined")

// reply is what the child prints.
type reply struct {
	Index   records.Index
	Digest  []byte
	Uploads map[records.ID]string
	// Refusal blames the input, and Failure the machine.
	Refusal, Failure string
}

const childVariable = "SEXTANT_ASSEMBLE"

// canRun is set once the program is known to serve as its own child.
var canRun bool

// ServeIfChild does an order and exits, if [Run] started this process. A program
// that calls Run must call it first thing.
func ServeIfChild() {
	if canRun = true; os.Getenv(childVariable) == "" {
		return
	}
	var o Order
	var r reply
	err := json.NewDecoder(os.Stdin).Decode(&o)
	if err == nil {
		debug.SetMemoryLimit(o.Memory / 4 * 3)
		_ = unix.Setrlimit(unix.RLIMIT_DATA, &unix.Rlimit{Cur: uint64(o.Memory), Max: uint64(o.Memory)}) // a lower one may be in force
		r, err = o.fulfil(context.Background())
	}
	if refusal, ok := errors.AsType[*Error](err); ok {
		r.Refusal = refusal.Reason
	} else if err != nil {
		r.Failure = err.Error()
	}
	if json.NewEncoder(os.Stdout).Encode(r) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// Run does an order. The outcome lacks a key.
func Run(ctx context.Context, o Order) (records.Outcome, error) {
	var none records.Outcome
	if !canRun {
		return none, errors.New("this program cannot build indexes, since it does not call assemble.ServeIfChild")
	}
	if o.Source != "" && !o.Unconfined && !CanConfine() {
		return none, ErrUnconfined
	}
	order, err := json.Marshal(o)
	if err != nil {
		return none, err
	}
	program, err := ownProgram()
	if err != nil {
		return none, err
	}
	var out, complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, program)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = o.Dir, bytes.NewReader(order), &out, &complaint
	cmd.Env = []string{
		childVariable + "=1", "HOME=" + o.Dir, "TMPDIR=" + o.Dir, "SEXTANT_HOME=" + filepath.Join(o.Dir, "home"),
		"SEXTANT_ONLY_PATH=1", "SEXTANT_NO_INSTALL=1", "GOTRACEBACK=none",
	}
	err = runConfined(cmd, o.Dir)
	var r reply
	switch exit, ended := errors.AsType[*exec.ExitError](err); {
	case ctx.Err() != nil:
		return none, ctx.Err()
	case ended && exit.ExitCode() == 2: // how Go ends on a panic, a crash in C, or a lack of memory
		first, _, _ := strings.Cut(complaint.String(), "\n")
		return none, &Error{fmt.Sprintf("indexing it crashed or took over %d MiB (%.200s); upload less at once, or have the operator raise --job-memory", o.Memory>>20, first)}
	case err != nil:
		return none, fmt.Errorf("the process that builds the index: %w: %.500s", err, complaint.String())
	}
	switch err := json.Unmarshal(out.Bytes(), &r); {
	case err != nil:
		return none, err
	case r.Refusal != "":
		return none, &Error{strings.ReplaceAll(r.Refusal, o.Dir, "")}
	case r.Failure != "":
		return none, errors.New(r.Failure)
	}
	return records.Outcome{Index: r.Index, Digest: r.Digest, Uploads: r.Uploads}, nil
}

// Open opens a file that a finished order left, which must not lead out of its folder.
func (o Order) Open(name string) (io.ReadCloser, error) { return os.OpenInRoot(o.Dir, name) }
