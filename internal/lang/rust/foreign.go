package rust

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/scipimport"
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
			name = cargo.LibraryName(text)
			l.libraryNames.Store(dir, name)
		}
		if name != "" {
			return moduleIn(name.(string), strings.TrimPrefix(path[len(dir)+1:], "src/"))
		}
	}
	return strings.TrimSuffix(filepath.Base(path), ".rs")
}

func moduleIn(crate, file string) string {
	if file == "lib.rs" {
		return crate
	}
	return crate + "::" + strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(file, ".rs"), "/mod"), "/", "::")
}

// idOfSymbol returns the ID that the declaration of a SCIP symbol would have, or
// "" for a local, a parameter or a crate.
func idOfSymbol(text string) fact.ID {
	symbol, err := scipimport.ParseSymbol(text)
	if err != nil || symbol.Local || len(symbol.Descriptors) == 0 {
		return ""
	}
	container, path, rest := cargo.CrateName(symbol.Package), "", symbol.Descriptors
	for len(rest) > 1 && rest[0].Suffix == scipimport.Namespace {
		container, rest = container+"::"+rest[0].Name, rest[1:]
	}
	plain := func(d scipimport.Descriptor) string {
		stream := token.Scan(d.Name)
		return extract.PlainType(stream, stream.All())
	}
	for i := 0; i < len(rest); i++ {
		d, separator := rest[i], "::"
		switch {
		case d.Name == "impl" && i+2 < len(rest):
			typ, _, _ := strings.Cut(plain(rest[i+1]), "<")
			if i++; rest[i+1].Suffix == scipimport.TypeParameter {
				i++
				typ = "<" + typ + " as " + plain(rest[i]) + ">"
			} else if typ == "" || !token.IsWordByte(typ[0]) {
				typ = "<" + typ + ">"
			}
			d.Name = typ
		case d.Suffix == scipimport.Parameter || d.Suffix == scipimport.TypeParameter || d.Name == "crate":
			return ""
		case d.Suffix == scipimport.Term && !extract.IsCapitalized(d.Name):
			separator = "."
		}
		if path != "" {
			path += separator
		}
		path += strings.TrimPrefix(d.Name, "r#")
	}
	return fact.NewID(extract.Language, container, path)
}
