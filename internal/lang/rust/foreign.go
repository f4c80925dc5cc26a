package rust

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
)

func (l *layout) Foreign(path, source string) *fact.File {
	if filepath.Ext(path) != ".rs" {
		return nil
	}
	f := &fact.File{Path: path, Language: extract.Language, Source: source, Place: fact.Place{Container: l.foreignContainer(path)}}
	extract.Declarations(f)
	return f
}

// generatedFile matches what a build script wrote: its package, and the file.
var generatedFile = regexp.MustCompile(`/build/([^/]+)-[0-9a-f]{16}/out/(.*)$`)

// foreignContainer tells the module of a file outside the index from its path,
// which is right unless a path attribute moved it.
func (l *layout) foreignContainer(path string) string {
	if m := generatedFile.FindStringSubmatch(path); m != nil {
		return moduleIn(cargo.CrateName(m[1])+"/out", m[2])
	}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		name, known := l.libraryNames.Load(dir)
		if !known {
			text, _ := os.ReadFile(filepath.Join(dir, cargo.ManifestName)) // most folders have none
			name = l.apartFromOwn(cargo.LibraryName(text), dir)
			l.libraryNames.Store(dir, name)
		}
		if name != "" {
			return moduleIn(name.(string), strings.TrimPrefix(path[len(dir)+1:], "src/"))
		}
	}
	return strings.TrimSuffix(filepath.Base(path), ".rs")
}

// apartFromOwn marks the name of a crate in dir if the tree has another of that name, as it
// has when it depends on one of its own releases. Their symbols would otherwise share IDs.
func (l *layout) apartFromOwn(name, dir string) string {
	if !standardCrates[name] && slices.ContainsFunc(l.crates, func(c *crate) bool { return c.container == name && l.absolute(c.pkg.Dir) != dir }) {
		return name + "@dependency"
	}
	return name
}

func moduleIn(crate, file string) string {
	if file == "lib.rs" {
		return crate
	}
	return crate + "::" + strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(file, ".rs"), "/mod"), "/", "::")
}
