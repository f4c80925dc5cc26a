package impact

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/query"
)

// ties judges whether two members must keep the same name. A family is closed over its
// ties, so one that is only a likeness would bring in all the sites of strangers.
type ties struct {
	g *query.Graph
	// users holds the dependents of files, by path.
	users map[string]map[string]bool
}

func newTies(g *query.Graph) *ties { return &ties{g, map[string]map[string]bool{}} }

// binds reports whether a member implements another for a fact or, by a language's guess,
// most likely: it is said to implement nothing else, the other is for calling, and some file can know both.
func (t *ties) binds(sub, super lang.Symbol) bool {
	structural, guesses := all.Named(sub.ID.Language()).(lang.Structural)
	if !guesses || sub.File == nil || super.File == nil {
		return true
	}
	if stated := structural.Stated(t.g, sub); len(stated) > 0 {
		return slices.ContainsFunc(stated, func(s lang.Symbol) bool { return s.ID == super.ID })
	}
	if !isCallable(t.g, super) {
		return false
	}
	theirs := t.usersOf(super.File)
	for path := range t.usersOf(sub.File) {
		if theirs[path] {
			return true
		}
	}
	return false
}

func (t *ties) usersOf(f *fact.File) map[string]bool {
	if t.users[f.Path] == nil {
		t.users[f.Path] = dependents(t.g, f)
	}
	return t.users[f.Path]
}

// isCallable reports whether a member is a method, or a field that is called somewhere.
func isCallable(g *query.Graph, member lang.Symbol) bool {
	return member.Kind.IsCode() || len(g.Uses(member, fact.RoleCall)) > 0
}
