// Package golang is all that is particular to Go.
//
// Its parts, in the order of their imports:
//
//   - shape is the notation for types in facts;
//   - builds reasons about build constraints;
//   - source extracts declarations and sites;
//   - modules reads go.mod and go.work, and runs the go command;
//   - deps describes the types of dependencies;
//   - methodset joins interfaces to implementations.
//
// This package lays out a tree, drives gopls and scip-go, and reads their replies.
package golang

import (
	"path"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
)

type language struct{}

// New returns the language.
func New() lang.Language { return language{} }

func (language) Name() string { return shape.Language }

func (language) Version() int { return 2 }

// CompilesLinkedFolders is false: a linked file joins another package, but a linked folder is a whole one.
func (language) CompilesLinkedFolders() bool { return false }

func (language) Claims(file string) lang.Claim {
	switch name := path.Base(file); {
	case strings.HasSuffix(name, ".go"):
		return lang.Source
	case name == "go.mod", name == "go.sum", name == "go.work", name == "go.work.sum", strings.HasSuffix("/"+file, "/vendor/modules.txt"):
		return lang.Manifest
	}
	return lang.Unclaimed
}
