// Package rust is Rust, by rust-analyzer.
//
// Sextant describes the crates to rust-analyzer itself, and does not let it run
// cargo. So each crate gets the features and the platform that the question needs,
// files in no crate are covered too, nothing is written into the repository, and a
// missing dependency costs only the names that come from it.
//
// A site is first put to a server for which nothing was built, which starts in a
// second or two. Only what that one cannot decide goes to a server with the
// products of build scripts and procedural macros. The limit of this: where
// generated code hides a name that resolves without it, the hidden one is reported.
package rust

import (
	"path"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
)

type language struct{}

// New returns the language.
func New() lang.Language { return language{} }

func (language) Name() string { return extract.Language }

func (language) Version() int { return 4 }

// CompilesLinkedFolders is true: what a path means depends on the crate that takes the module in.
func (language) CompilesLinkedFolders() bool { return true }

func (language) Claims(file string) lang.Claim {
	switch name := path.Base(file); {
	case path.Ext(name) == ".rs":
		return lang.Source
	case name == cargo.ManifestName, name == "Cargo.lock",
		path.Base(path.Dir(file)) == ".cargo" && (name == "config.toml" || name == "config"):
		return lang.Manifest
	}
	return lang.Unclaimed
}
