// Package truth holds what a language's own compiler says of a repository's
// calls. The packages below it ask the compilers; none shares code with Sextant.
//
// A truth is strict wherever the documented interface decides a case. Where it
// leaves a choice, or the compiler can't be asked, the truth says so, and rows
// there count neither for nor against.
package truth

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/repo"
)

// Truth is one language's calls in one repository.
type Truth struct {
	Language string `json:"language"`
	// Files are those that the compiler read. Only calls in them are judged.
	Files []string `json:"files"`
	// Functions are the functions and methods, also those that nothing calls.
	Functions []Function `json:"functions"`
	// OnlyFunctions limits judgement to calls of Functions. Otherwise a row with
	// any callee is false unless it is among Calls.
	OnlyFunctions bool   `json:"onlyFunctions"`
	Calls         []Call `json:"calls"`
	// Twins are declarations of one symbol under different build configurations.
	Twins [][]Place `json:"twins"`
	// Blind are the places in Files of which the compiler said nothing.
	Blind []Region `json:"blind"`
	// LeftOut says in words what is not judged.
	LeftOut []string `json:"leftOut"`
}

// Place is a line, counted from 1, of a file.
type Place struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.Path, p.Line) }

// Compare orders places by file, then line.
func (p Place) Compare(q Place) int { return cmp.Or(cmp.Compare(p.Path, q.Path), p.Line-q.Line) }

// Function is a declaration, placed by its name.
type Function struct {
	Place
	// Column counts characters from 1.
	Column int    `json:"column"`
	Name   string `json:"name"`
}

// The ways in which a call is dispatched.
const (
	Static    = "static"
	Interface = "interface"
)

// Call is an edge, placed by the name that is called.
type Call struct {
	Place
	// In is the line of the enclosing declaration; 0 where that is open.
	In     int    `json:"in,omitempty"`
	Callee Place  `json:"callee"`
	Name   string `json:"name"`
	// Dispatch is Static or Interface; empty where that is open.
	Dispatch string `json:"dispatch,omitempty"`
	// Or are callees that are as right as Callee: an alias and what it renames.
	Or []Place `json:"or,omitempty"`
	// Optional is a true call whose callee need not be a symbol.
	Optional bool `json:"optional,omitempty"`
}

// Region is a range of lines, both ends included.
type Region struct {
	Path string `json:"path"`
	From int    `json:"from"`
	To   int    `json:"to"`
	// Name, if set, narrows the region to callees of that name.
	Name string `json:"name,omitempty"`
}

// Compiler produces the truth of one language.
type Compiler struct {
	// Language is the first word of its symbols' IDs.
	Language string
	// Suffixes are those of its source files.
	Suffixes []string
	// Source is the code behind Ask, so that a change to it outdates cached truths.
	Source fs.FS
	Ask    func(ctx context.Context, r *repo.Repo) (*Truth, error)
}

// Of returns the repository's truth, from the cache if it has not changed.
func (c Compiler) Of(ctx context.Context, r *repo.Repo) (*Truth, error) {
	state, err := r.Fingerprint()
	if err != nil {
		return nil, err
	}
	version, err := repo.Hash(c.Source, nil)
	if err != nil {
		return nil, err
	}
	dir, err := program.Cached(fmt.Sprintf("truth-%s-%s-%s", c.Language, version, state), func(dir string) error {
		t, err := c.Ask(ctx, r)
		if err != nil {
			return err
		}
		t.Language = c.Language
		slices.Sort(t.Files)
		slices.SortStableFunc(t.Functions, func(a, b Function) int { return a.Compare(b.Place) })
		slices.SortStableFunc(t.Calls, func(a, b Call) int { return cmp.Or(a.Compare(b.Place), a.Callee.Compare(b.Callee)) })
		text, err := json.Marshal(t)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, "truth.json"), text, 0o644)
	})
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(dir, "truth.json"))
	if err != nil {
		return nil, err
	}
	t := &Truth{}
	if err := json.Unmarshal(text, t); err != nil {
		return nil, fmt.Errorf("the cached truth is damaged (%w): remove %s", err, dir)
	}
	return t, nil
}

// NoteUnread adds to LeftOut those of the files that the compiler did not read.
func (t *Truth) NoteUnread(files []string, why string) {
	read := map[string]bool{}
	for _, file := range t.Files {
		read[file] = true
	}
	unread := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return read[file] })
	if len(unread) > 0 {
		t.LeftOut = append(t.LeftOut, fmt.Sprintf("%d files %s, such as %s", len(unread), why, unread[0]))
	}
}
