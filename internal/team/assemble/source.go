package assemble

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/workspace"
)

// The reasons for gaps, in words for those who ask a server.
const (
	unresolved = "only its syntax is indexed, so its uses are known by name; upload this commit with `scip-index --server`"
	leftOut    = "the SCIP index leaves out names here; upload with `scip-index --server` for all of them"
	unfitting  = "unverified: the SCIP index does not fit all the sources that this depends on; make it from a clean checkout, or upload with `scip-index --server`"
)

// explain replaces the engine's reasons, whose remedies are for a checkout.
func explain(f *fact.File, inSCIP bool) {
	if f.Failure = ""; f.Pending() > 0 && inSCIP {
		f.Failure = leftOut
	}
	if f.Unverified != "" {
		f.Unverified = unfitting
	}
}

// parse reads the source's syntax, and lays the SCIP indexes over it.
func (a *assembly) parse(ctx context.Context) (err error) {
	var files []string
	for _, ix := range a.indexes {
		// The engine takes an index's root from its folder, and trusts it for files that are older.
		dir := filepath.Join(a.Source, ix.Root)
		file, later := filepath.Join(dir, fmt.Sprintf("upload-%d.scip", ix.ID)), time.Now().Add(time.Hour)
		if os.MkdirAll(dir, 0o700) != nil {
			a.verdicts[ix.ID] = fmt.Sprintf("its root, %s, is no folder of this commit", ix.Root)
			continue
		}
		if err := errors.Join(os.Rename(ix.File, file), os.Chtimes(file, later, later)); err != nil {
			return err
		}
		if ix.File = file; ix.hasSources() {
			files = append(files, file)
		}
	}
	w, err := workspace.Open(workspace.Options{Root: a.Source, Dir: filepath.Join(a.Dir, "parsed")})
	if settings, ok := errors.AsType[*tool.Error](err); ok {
		return &Error{settings.Message}
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	engine := w.Engine()
	// Given no index, Index would run the indexers.
	for err = engine.Refresh(); err == nil && len(files) > 0; {
		_, err = engine.Index(ctx, ingest.IndexOptions{Via: lang.ViaSCIP, SCIP: files})
		refused, ok := errors.AsType[*ingest.RefusedError](err)
		if !ok {
			break
		}
		for _, ix := range a.indexes {
			if ix.File == refused.Path {
				a.verdicts[ix.ID] = refused.Err.Error()
			}
		}
		files, err = slices.DeleteFunc(files, func(file string) bool { return file == refused.Path }), nil
	}
	if err != nil {
		return err
	}
	a.indexes = slices.DeleteFunc(a.indexes, func(ix *scipIndex) bool { return a.verdicts[ix.ID] != "" })
	a.parsed, err = engine.Pack(a.Commit, nil)
	return err
}

// nameDependencies resolves the sites that mean a dependency's symbol, for which the
// engine wants the dependency's source. It leaves those of a member that is named
// like one of the tree's, which the call could reach through an interface.
func (a *assembly) nameDependencies(f *fact.File, d *document) {
	if f.Pending() == 0 {
		return
	}
	symbols := map[fact.Span][]symbol{}
	for _, o := range d.Occurrences {
		if span, ok := d.span(f, o.Range); ok {
			symbols[span] = append(symbols[span], d.index.symbol(o.Symbol, f.Language))
		}
	}
	for i := range f.Sites {
		site := &f.Sites[i]
		if site.State != fact.Pending || len(symbols[site.Span]) != 1 {
			continue
		}
		sym := symbols[site.Span][0]
		if sym.id != "" && sym.name == site.Name && sym.definedIn == "" && (sym.owner == "" || !a.hasMember(sym.name)) {
			site.Meaning = fact.Meaning{State: fact.Resolved, Targets: []fact.Target{{ID: sym.id}}}
			if sym.kind.IsType() && site.Role == fact.RoleCall && f.Language == "go" {
				site.As = fact.RoleType // a conversion
			}
		}
	}
}

// hasMember reports whether a type of the tree declares a member of a name.
func (a *assembly) hasMember(name string) bool {
	if a.members == nil {
		a.members = map[string]bool{}
		for f := range a.parsed.All() {
			for _, d := range f.Decls {
				a.members[d.Name] = a.members[d.Name] || d.Owner != ""
			}
		}
	}
	return a.members[name]
}
