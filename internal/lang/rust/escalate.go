package rust

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
)

// Escalate names the server with built code, if that may know what a site means.
// Building can take minutes, so it is not done for what is more likely a mistake
// in the code, or a limit of rust-analyzer's.
func (l *layout) Escalate(name string, f *fact.File, s *fact.Site) string {
	file := l.sources[f.Path]
	w, err := l.workspaceNamed(name)
	if file == nil || err != nil || w.build != 0 {
		return ""
	}
	home := file.crates[0]
	w.built = cmp.Or(home.pkg.Workspace, ".")
	if strings.Contains(f.Source, "arch::") || strings.Contains(f.Source, "simd::") {
		return l.name(w)
	}
	// A dependency may generate the item that a path names, or be the macro around the site.
	form := extract.FormOf(s)
	namesItem := s.Role == fact.RoleImport ||
		s.Is(fact.Member) && form != extract.MethodCall && form != extract.FieldUse && qualifierOf(lang.Use{Site: s, File: f}) != "Self"
	likely := home.hasGeneratedCode || namesItem || s.Is(extract.InMacro) || extract.IsDerivedMethod(s.Name)
	if likely && (l.needsCargo(w.built) || l.buildsOwnCode(home)) || !l.isResolved(w, home.pkg) {
		return l.name(w)
	}
	return ""
}

// buildsOwnCode reports whether a crate depends on a build script or a procedural
// macro of the tree.
func (l *layout) buildsOwnCode(home *crate) bool {
	return slices.ContainsFunc(l.crates, func(c *crate) bool {
		return (c.ProcMacro || c.Kind == cargo.BuildScript) && home.reach[c]
	})
}

// isResolved reports whether the first server of a scope has a package's dependencies.
func (l *layout) isResolved(w workspace, p *cargo.Package) bool {
	w.built = ""
	return !l.needsCargo(p.Workspace) || slices.Contains(l.cargoWorkspaces(w), p.Workspace)
}

// markGeneratedCode finds the crates that can see code which only a build gives.
func (l *layout) markGeneratedCode() {
	for _, s := range l.sources {
		for _, c := range s.crates {
			c.hasGeneratedCode = c.hasGeneratedCode || s.Generates
		}
	}
	for changed := true; changed; {
		changed = false
		for _, c := range l.crates {
			if !c.hasGeneratedCode && slices.ContainsFunc(c.uses, func(used *crate) bool { return used.hasGeneratedCode && used.Kind == cargo.Library && !used.ProcMacro }) {
				c.hasGeneratedCode, changed = true, true
			}
		}
	}
}
