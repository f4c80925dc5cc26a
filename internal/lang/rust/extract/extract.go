// Package extract finds the declarations and sites of one Rust file.
//
// The parser is never shown the file as written. It gets a copy with the same
// offsets, in which comments, attributes, the arguments of macros and syntax
// newer than its grammar are blank. The arguments of each macro are then parsed
// for themselves, as the expressions or items that they usually are; those that
// are neither are read token by token.
package extract

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/cfg"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
)

// Language is the first part of Rust's IDs.
const Language = "rust"

// Setting is what the rest of the tree says about a file. It is the Detail of
// the file's place.
type Setting struct {
	// When is the condition of the mod items that lead to the file.
	When cfg.Condition `json:",omitempty"`
	// Test is set in a test or benchmark crate.
	Test bool `json:",omitempty"`
	// RunsInBuild is set in a build script, a procedural macro and what they use:
	// any change to such a file can change the code of others.
	RunsInBuild bool `json:",omitempty"`
	// Unbuilt lists the file's conditions, each joined to When, that no build meets.
	Unbuilt []cfg.Condition `json:",omitempty"`
	// Declarers are the macros called in the file that declare what they are given.
	Declarers map[string]Declarer `json:",omitempty"`
	// Crates are those that the file is part of, and Uses the repository's other
	// crates that they depend on, directly or not.
	Crates, Uses []string `json:",omitempty"`
	// Unlinked is set when no manifest says what the file's crate depends on.
	Unlinked bool `json:",omitempty"`
	// Aliases are the qualifiers in the file's macros that may be other names of types.
	Aliases []string `json:",omitempty"`
}

// Detail returns the setting as the Detail of a place.
func (s Setting) Detail() string {
	text, _ := json.Marshal(s) // plain data
	return string(text)
}

// SettingOf returns the setting of a file.
func SettingOf(f *fact.File) (s Setting) {
	_ = json.Unmarshal([]byte(f.Place.Detail), &s) // a dependency's file has none
	return s
}

type extractor struct {
	*token.Stream
	file    *fact.File
	setting Setting
	regions cfg.Regions
	// outline is set when only the declarations outside bodies are wanted.
	outline bool

	place
	scope scope

	variants map[fact.ID][]string // what tells apart the declarations with one name path
	declared map[int]bool         // tokens that a macro's call declares
	sames    map[string]string
	// samePrefix keeps this file's Same values apart from other files'.
	samePrefix string
	// mayHidePrelude holds the names that the file declares or imports, and "*".
	mayHidePrelude map[string]bool
	templates      fact.Spans
	// hidden are the bodies that no other file can depend on.
	hidden fact.Spans
}

// place is where in the file the walk is.
type place struct {
	// base is the offset in the file of the text that the current tree is of.
	base int
	// container and path are the parts of IDs; path is empty or ends in "::".
	container, path string
	// block is the offset of the innermost block in a function, or 0.
	block int
	// owner is the impl block, trait or type whose members are being declared.
	owner owner
	// depth counts the macro calls around.
	depth int
	// template is set in the body of a macro's definition.
	template bool
	// opaque is set in the arguments of a macro that may do anything with them.
	opaque bool
}

// File fills in what syntax says of f.
func File(f *fact.File) {
	x := newExtractor(f)
	x.regions = cfg.Find(x.Stream)
	x.samePrefix = fact.Hash(f.Path)[:10]
	x.findImportsAndVariants()
	if !x.run() {
		return
	}
	x.attributeSites()
	x.settleUnbuilt()
	if x.Unfinished {
		f.Broken = fact.Spans{fact.NewSpan(0, len(f.Source))}
	}
	f.Comments = x.Comments
	for i := range x.Len() {
		if x.Kind(i) == token.String {
			f.Strings = append(f.Strings, x.Span(i))
		}
	}
	f.Test = x.setting.Test || x.setting.When.TestOnly()
	f.Generated = x.isGenerated()
	f.Provides, f.Needs = x.setting.Crates, append(x.setting.Uses, x.setting.Crates...)
	f.Structure = Outline(x.Stream, x.regions).Hash()
	if x.setting.RunsInBuild {
		f.Surface = Digest(x.Stream, nil)
		f.Structure = f.Surface
	} else {
		f.Surface = Digest(x.Stream, x.hidden)
	}
}

// Declarations fills in only the declarations of f that are outside bodies.
func Declarations(f *fact.File) {
	x := newExtractor(f)
	x.outline = true
	x.run()
}

func newExtractor(f *fact.File) *extractor {
	return &extractor{
		Stream: token.Scan(f.Source), file: f, setting: SettingOf(f),
		place:    place{container: f.Place.Container},
		variants: map[fact.ID][]string{}, declared: map[int]bool{}, sames: map[string]string{},
	}
}

func (x *extractor) run() bool {
	root, base, err := x.parse(x.All(), "", "")
	if err != nil {
		x.file.Skipped = "not indexed, since " + err.Error() + "; split it up, or exclude it in sextant.toml"
		return false
	}
	x.base = base
	x.children(root)
	x.numberModulesAndMacros()
	return true
}

// NotBuilt is why a name in code that no build compiles is not resolved.
const NotBuilt = "this code is behind a cfg that no indexed build turns on; read these lines"

// settleUnbuilt keeps the sites that no build compiles from a server, which would
// guess at them from the code around.
func (x *extractor) settleUnbuilt() {
	for i := 0; i < len(x.file.Sites) && len(x.setting.Unbuilt) > 0; i++ {
		s := &x.file.Sites[i]
		if !s.Is(fact.Fixed) && slices.Contains(x.setting.Unbuilt, x.setting.When.And(x.regions.At(s.Start))) {
			s.Flags, s.Same = s.Flags|fact.Fixed, ""
			s.Meaning = fact.Meaning{State: fact.Undecided, Why: NotBuilt}
		}
	}
}

func (x *extractor) isGenerated() bool {
	for _, comment := range x.Comments {
		if comment.Start > x.Span(0).Start {
			break
		}
		text := strings.ToLower(x.file.Text(comment))
		if strings.Contains(text, "@generated") || strings.Contains(text, "do not edit") ||
			strings.Contains(text, "automatically generated") {
			return true
		}
	}
	return false
}

// Digest hashes the tokens that are outside the hidden spans.
func Digest(s *token.Stream, hidden fact.Spans) string {
	var b strings.Builder
	for i := range s.Len() {
		for len(hidden) > 0 && hidden[0].End <= s.Span(i).Start {
			hidden = hidden[1:]
		}
		if len(hidden) == 0 || !hidden[0].Contains(s.Span(i).Start) {
			b.WriteString(s.Text(i))
			b.WriteByte(' ')
		}
	}
	return fact.Hash(b.String())
}
