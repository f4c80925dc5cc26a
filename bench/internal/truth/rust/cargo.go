// Package rust takes the truth from rustc. In a copy of the repository every
// function is marked deprecated, so that one cargo check of all targets warns of
// each use, with the function's identity in the note. Warnings are silent on
// recursion and on which impl a trait's method reaches; those come from the MIR
// that the same run dumps.
package rust

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

//go:embed cargo.go calls.go impls.go outline.go tokens.go
var source embed.FS

// Compiler asks rustc.
var Compiler = truth.Compiler{Language: "rust", Suffixes: []string{".rs"}, Source: source, Ask: ask}

// wrapper is run by cargo in place of rustc, for the workspace's own crates.
const wrapper = `#!/bin/sh
case " $* " in *" --print"* | *" -vV "*) exec "$@" ;; esac
RUSTC_BOOTSTRAP=1 exec "$@" --cap-lints warn --force-warn deprecated \
	-Zdump-mir=built -Zdump-mir-dir="$BENCH_MIR/$$" -Zmir-include-spans=yes -Ztrim-diagnostic-paths=no
`

func ask(ctx context.Context, r *repo.Repo) (*truth.Truth, error) {
	work, err := os.MkdirTemp("", "sextant-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(work) }()
	copied, err := r.Copy(ctx, filepath.Join(work, "source"))
	if err != nil {
		return nil, err
	}
	c := &collector{
		repo: copied, files: map[string]*file{}, originals: map[string]*file{}, uses: map[site]*use{},
		crates: map[string]string{"std": "", "core": "", "alloc": ""},
	}
	for _, name := range r.Ending(".rs") {
		text, err := os.ReadFile(r.Path(name))
		if err != nil {
			return nil, err
		}
		c.originals[name] = outline(name, string(text))
		c.files[name] = outline(name, c.originals[name].marked())
		if err := os.WriteFile(copied.Path(name), []byte(c.files[name].text), 0o644); err != nil {
			return nil, err
		}
	}
	if err := os.WriteFile(filepath.Join(work, "wrapper"), []byte(wrapper), 0o755); err != nil {
		return nil, err
	}
	var failures []string
	checked := map[string]bool{}
	for i, manifest := range r.Named("Cargo.toml") {
		if checked[copied.Path(manifest)] {
			continue
		}
		if err := c.check(ctx, copied.Path(path.Dir(manifest)), work, i, checked); err != nil {
			if len(c.uses) == 0 || ctx.Err() != nil {
				return nil, err
			}
			failures = append(failures, fmt.Sprintf("the workspace of %s, which doesn't build", manifest))
		}
	}
	t := c.truth()
	t.LeftOut = append(t.LeftOut, failures...)
	t.NoteUnread(r.Ending(".rs"), "in which rustc compiles no function")
	return t, nil
}

// check compiles one workspace, and adds the manifests of its members to checked.
func (c *collector) check(ctx context.Context, dir, work string, number int, checked map[string]bool) error {
	out, err := program.Output(program.Command(ctx, dir, nil, "cargo", "metadata", "--no-deps", "--format-version=1"))
	if err != nil {
		return err
	}
	var metadata struct {
		Root     string `json:"workspace_root"`
		Packages []struct {
			Manifest string `json:"manifest_path"`
		}
	}
	if err := json.Unmarshal(out, &metadata); err != nil {
		return fmt.Errorf("reading cargo metadata: %w", err)
	}
	for _, member := range metadata.Packages {
		checked[member.Manifest] = true
	}
	cache, err := program.CacheDir()
	if err != nil {
		return err
	}
	// Dependencies stay built between runs. Members never count as built, since the wrapper's path is new.
	mir := filepath.Join(work, "mir"+strconv.Itoa(number))
	env := []string{
		"RUSTC_WORKSPACE_WRAPPER=" + filepath.Join(work, "wrapper"), "BENCH_MIR=" + mir,
		"CARGO_INCREMENTAL=0", "CARGO_TARGET_DIR=" + filepath.Join(cache, "cargo-target"),
	}
	out, err = program.Output(program.Command(ctx, dir, env, "cargo", "check",
		"--workspace", "--all-targets", "--ignore-rust-version", "--message-format=json"))
	if err != nil {
		return fmt.Errorf("%w%s", err, firstError(out))
	}
	for line := range bytes.Lines(out) {
		var d diagnostic
		if json.Unmarshal(line, &d) == nil {
			c.readCrate(d)
			c.readWarning(metadata.Root, d)
		}
	}
	dumps, _ := filepath.Glob(filepath.Join(mir, "*", "*.built.after.mir"))
	for _, dump := range dumps {
		text, err := os.ReadFile(dump)
		if err != nil {
			return err
		}
		c.readMIR(metadata.Root, string(text))
	}
	return nil
}

// diagnostic is a line of cargo's output.
type diagnostic struct {
	Target struct {
		Name string
		Root string `json:"src_path"`
	}
	Message struct {
		Message, Level, Rendered string
		Spans                    []struct {
			File   string `json:"file_name"`
			Line   int    `json:"line_end"`
			Column int    `json:"column_end"`
		}
	}
}

func firstError(out []byte) string {
	for line := range bytes.Lines(out) {
		var d diagnostic
		if json.Unmarshal(line, &d) == nil && d.Message.Level == "error" {
			return "\n" + d.Message.Rendered
		}
	}
	return ""
}

// fileAt returns the file that rustc names, or nil for one outside the repository.
func (c *collector) fileAt(workspace, name string) *file {
	if !filepath.IsAbs(name) {
		name = filepath.Join(workspace, name)
	}
	rel, _ := c.repo.Rel(name)
	return c.files[rel]
}

var notePattern = regexp.MustCompile(`^use of deprecated (?:function|method|associated function) .*: ` + notePrefix + `(\d+) (.*)$`)

func (c *collector) readCrate(d diagnostic) {
	name := strings.ReplaceAll(d.Target.Name, "-", "_")
	if _, own := c.repo.Rel(d.Target.Root); own {
		c.crates[name] = filepath.Dir(d.Target.Root) + "/"
	} else if _, known := c.crates[name]; !known && name != "" {
		c.crates[name] = ""
	}
}

func (c *collector) readWarning(workspace string, d diagnostic) {
	if len(d.Message.Spans) == 0 {
		return
	}
	note, span := notePattern.FindStringSubmatch(d.Message.Message), d.Message.Spans[0]
	if f := c.fileAt(workspace, span.File); f != nil && note != nil {
		named := c.files[note[2]].functions[number(note[1])]
		if u := c.useEndingAt(f, span.Line, span.Column); u != nil {
			u.named = append(u.named, named)
		}
	}
}

var (
	bodyPattern     = regexp.MustCompile("^// MIR for `(.*)` after built")
	spanPattern     = regexp.MustCompile(`(?: at|\+ span:) ([^:]+\.rs):(\d+):(\d+): (\d+):(\d+)$`)
	constantPattern = regexp.MustCompile(`// \+ const_: Const \{ ty: .*\}, val: Value\((.*)\) \}$`)
)

func (c *collector) readMIR(workspace, text string) {
	body := bodyPattern.FindStringSubmatch(text)
	if body == nil {
		return
	}
	var f *file
	var span []string
	for line := range strings.SplitSeq(text, "\n") {
		comment := line[max(0, strings.LastIndex(line, " // ")):]
		if found := spanPattern.FindStringSubmatch(comment); found != nil {
			if f, span = c.fileAt(workspace, found[1]), found; f != nil {
				f.compiled[f.tokenAt(number(span[2]), number(span[3]))] = true
			}
		} else if constant := constantPattern.FindStringSubmatch(comment); constant != nil && f != nil {
			if u := c.useEndingAt(f, number(span[4]), number(span[5])); u != nil {
				u.noteMIR(tokenize(body[1]), tokenize(constant[1]))
			}
		}
	}
}

// number converts what a pattern matched as digits.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
