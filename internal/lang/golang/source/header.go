package source

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/golang/builds"
)

// Header is what decides which package and which builds a file belongs to.
type Header struct {
	// Package is the name in the package clause; empty if there is none.
	Package    string
	Constraint builds.Constraint
	Generated  bool
}

// ReadHeader reads a file up to its package clause.
func ReadHeader(file, text string) Header {
	var h Header
	var comments []string
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		if strings.HasPrefix(text, "/*") {
			_, text, _ = strings.Cut(text[2:], "*/")
			continue
		}
		if !strings.HasPrefix(text, "//") {
			break
		}
		var line string
		line, text, _ = strings.Cut(text, "\n")
		line = strings.TrimSpace(line)
		comments = append(comments, line)
		h.Generated = h.Generated || strings.HasPrefix(line, "// Code generated ") && strings.HasSuffix(line, " DO NOT EDIT.")
	}
	if rest, ok := strings.CutPrefix(text, "package"); ok {
		rest = strings.TrimLeft(rest, " \t\r\n")
		h.Package = rest[:len(rest)-len(strings.TrimLeftFunc(rest, isNamePart))]
	}
	h.Constraint = builds.OfFile(file, comments)
	return h
}

// HeaderOf is like [ReadHeader] for a file whose imports are known, and so
// knows too whether it needs cgo.
func HeaderOf(f *fact.File) Header {
	h := ReadHeader(f.Path, f.Source)
	if slices.ContainsFunc(f.Imports, func(i fact.Import) bool { return i.Module == "C" }) {
		h.Constraint = h.Constraint.And(builds.Tag("cgo"))
	}
	return h
}

// Standalone reports whether the file is a program that is run by its name.
func (h Header) Standalone() bool {
	return h.Package == "main" && h.Constraint.String() == builds.Never.String()
}

// Container returns the container of the IDs declared in a file with this header.
func (h Header) Container(f *fact.File) string {
	switch {
	case h.Constraint.Ignored():
		return fileContainer(f)
	case h.externalTest(f.Path):
		return f.Place.Container + "_test"
	}
	return f.Place.Container
}

func (h Header) externalTest(file string) bool {
	return IsTest(file) && strings.HasSuffix(h.Package, "_test")
}

// fileContainer holds what no other file can name.
func fileContainer(f *fact.File) string { return f.Place.Container + "/" + path.Base(f.Path) }

// IsTest reports whether only "go test" compiles the file.
func IsTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// Unlisted reports whether the pattern "./..." passes over the folder of a
// file, given by its path from the module's root.
func Unlisted(file string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if folder == "testdata" || strings.HasPrefix(folder, "_") || strings.HasPrefix(folder, ".") && folder != "." {
			return true
		}
	}
	return false
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
