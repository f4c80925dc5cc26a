package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/toolchain"
)

// Diagnosis is the answer of doctor and of setup.
type Diagnosis struct {
	OK    bool        `json:"ok"`
	Tools []ToolState `json:"tools"`
	// Problems are those of settings and manifests.
	Problems []string `json:"problems"`
}

// ToolState says whether one server or indexer can be run.
type ToolState struct {
	Language string `json:"language"`
	Name     string `json:"name"`
	Version  string `json:"version"`
	Path     string `json:"path,omitempty"`
	Problem  string `json:"problem,omitempty"`
	Remedy   string `json:"remedy,omitempty"`
}

// Passed reports whether nothing is missing.
func (d *Diagnosis) Passed() bool { return d.OK }

// Text gives a line to each tool and problem.
func (d *Diagnosis) Text() string {
	var b strings.Builder
	for _, t := range d.Tools {
		if t.Problem == "" {
			fmt.Fprintf(&b, "ok       %s: %s %s (%s)\n", t.Language, t.Name, t.Version, t.Path)
			continue
		}
		fmt.Fprintf(&b, "missing  %s: %s\n", t.Language, t.Problem)
		if !strings.Contains(t.Problem, t.Remedy) {
			fmt.Fprintf(&b, "         run `sextant setup`, or: %s\n", t.Remedy)
		}
	}
	for _, problem := range d.Problems {
		fmt.Fprintf(&b, "problem  %s\n", problem)
	}
	if b.Len() == 0 {
		return "nothing here needs a language server\n"
	}
	return b.String()
}

var doctorOp = &Op{
	Name: "doctor", Summary: "Say what is missing for this repository, and the command that mends it", Local: true,
	Examples: []string{"doctor"},
	Run:      func(ctx context.Context, c *Call) (Result, error) { return diagnose(ctx, c, c.Engine.Tools.Find) },
}

var setupOp = &Op{
	Name: "setup", Summary: "Install the servers and indexers for this repository's languages", Local: true,
	Examples: []string{"setup"},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		t := c.Engine.Tools
		// The user asks, so an install that just failed is tried again.
		again := &toolchain.Manager{Dir: t.Dir, NoInstall: t.NoInstall, Env: t.Env, Temp: t.Temp, Programs: t.Programs, Notify: t.Notify, Retry: true}
		d, err := diagnose(ctx, c, again.Ensure)
		if err == nil && slices.ContainsFunc(d.Tools, func(t ToolState) bool { return t.Problem != "" }) {
			return nil, fmt.Errorf("not everything could be installed:\n%s", strings.TrimSpace(d.Text()))
		}
		if d != nil {
			d.OK = true
		}
		return d, err
	},
}

func diagnose(ctx context.Context, c *Call, get func(context.Context, toolchain.Tool) (toolchain.Program, error)) (*Diagnosis, error) {
	if _, err := c.Engine.Drift(); err != nil { // surveys the tree without indexing it
		return nil, err
	}
	d := &Diagnosis{OK: true, Tools: []ToolState{}, Problems: append([]string{}, c.Engine.Settings.Warnings...)}
	for _, survey := range c.Engine.Surveys() {
		for _, t := range survey.Tools {
			state := ToolState{Language: survey.Language, Name: t.Name, Version: t.Version}
			if program, err := get(ctx, t); err != nil {
				state.Problem, state.Remedy, d.OK = err.Error(), c.Engine.Tools.Remedy(t), false
			} else {
				state.Path, state.Version = program.Path, program.Version
			}
			d.Tools = append(d.Tools, state)
		}
		for _, p := range survey.Projects {
			if p.Trouble != "" {
				d.Problems, d.OK = append(d.Problems, fmt.Sprintf("%s %s: %s", survey.Language, p.Root, p.Trouble)), false
			}
		}
	}
	return d, nil
}
