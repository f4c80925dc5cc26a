package impact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// pair is two versions of one declaration.
type pair struct{ old, now *version }

// matching finds, among the declarations that went and those that came, the ones
// that are the same under another name or in another place.
type matching struct {
	gone, come []*version
	pairs      []pair
	// renames holds the new names of types, by their old ones.
	renames map[string]string
}

// pairBy pairs the versions that alone have a key on either side. The empty key pairs none.
func (m *matching) pairBy(key func(*version) string) {
	var olds, news lang.Groups[string, *version]
	for _, v := range m.gone {
		olds.Add(key(v.following(m.renames)), v)
	}
	for _, v := range m.come {
		news.Add(key(v), v)
	}
	paired := map[*version]bool{}
	for _, k := range olds.Keys {
		if k != "" && len(olds.Values[k]) == 1 && len(news.Values[k]) == 1 {
			p := pair{olds.Values[k][0], news.Values[k][0]}
			paired[p.old], paired[p.now], m.pairs = true, true, append(m.pairs, p)
		}
	}
	isPaired := func(v *version) bool { return paired[v] }
	m.gone, m.come = slices.DeleteFunc(m.gone, isPaired), slices.DeleteFunc(m.come, isPaired)
}

func joined(parts ...string) string { return strings.Join(parts, "\x00") }

// match tries the surest likenesses first. Types go before their members, whose IDs follow theirs.
func (m *matching) match() {
	id := func(v *version) string { return string(v.id) }
	namePath := func(v *version) string { _, _, p := v.id.Split(); return v.File.Language + " " + p }
	nameless := func(v *version) string {
		return joined(v.File.Path, string(v.owner), string(v.Kind), replaceWords(v.code, map[string]string{v.Name: ""}), v.members)
	}
	m.pairBy(id)
	m.pairBy(func(v *version) string { return joined(namePath(v), v.code) })
	m.pairBy(func(v *version) string {
		if !v.Kind.IsType() {
			return ""
		}
		return nameless(v)
	})
	m.renames = map[string]string{}
	for _, p := range m.pairs {
		if p.old.Name != p.now.Name {
			m.renames[p.old.Name] = p.now.Name
		}
	}
	m.pairBy(id)
	m.pairBy(func(v *version) string { return joined(v.File.Path, v.Name, v.code) })
	m.pairBy(nameless)
	m.pairBy(func(v *version) string {
		if v.Kind == fact.Test {
			return ""
		}
		return namePath(v)
	})
}

// changes says what became of each declaration. A member that only went along with
// what holds it is left out. inPlace are the pairs that kept their ID and file.
func (m *matching) changes(inPlace []pair) []Change {
	var changes []Change
	for _, p := range inPlace {
		kind := difference(p.old, p.now)
		if kind == Signature && difference(p.old.following(m.renames), p.now) != Signature {
			kind = Body
		}
		changes = append(changes, Change{kind, p.old.Symbol, p.now.Symbol})
	}
	went, movedTypes := map[fact.ID]fact.ID{}, map[string]bool{}
	for _, p := range m.pairs {
		went[p.old.ID] = p.now.ID
		movedTypes[p.old.Name] = movedTypes[p.old.Name] || p.old.Kind.IsType()
	}
	for _, p := range m.pairs {
		kind := difference(p.old.following(m.renames), p.now)
		switch {
		case p.old.Name != p.now.Name && p.old.Kind != fact.Impl:
			kind = Renamed
		case kind == Signature || kind == Body:
		case p.old.Kind == fact.Impl && movedTypes[p.old.Name], holderOf(p.old) != "" && went[holderOf(p.old)] == holderOf(p.now):
		default:
			kind = Moved
		}
		if kind != "" {
			changes = append(changes, Change{kind, p.old.Symbol, p.now.Symbol})
		}
	}
	for _, v := range withoutParts(m.gone) {
		changes = append(changes, Change{Kind: Removed, Old: v.Symbol})
	}
	for _, v := range withoutParts(m.come) {
		changes = append(changes, Change{Kind: Added, New: v.Symbol})
	}
	return changes
}

// holderOf returns the ID of what a declaration is a member of, or is written in.
func holderOf(v *version) fact.ID {
	if v.Parent == fact.TopLevel {
		return v.Owner
	}
	return cmp.Or(v.Owner, v.File.Decls[v.Parent].ID)
}

// withoutParts drops the members with no code of their own whose type is in the list too.
func withoutParts(versions []*version) []*version {
	listed := map[fact.ID]bool{}
	for _, v := range versions {
		listed[v.ID] = v.Kind != fact.Module && v.Kind != fact.Test
	}
	return slices.DeleteFunc(versions, func(v *version) bool { return listed[holderOf(v)] && (!v.Kind.IsCode() || v.Body == 0) })
}

// following returns a version as it would read with some types renamed.
func (v *version) following(renames map[string]string) *version {
	if len(renames) == 0 {
		return v
	}
	renamedID := func(id fact.ID) fact.ID {
		_, _, namePath := id.Split()
		return id[:len(id)-len(namePath)] + fact.ID(replaceWords(namePath, renames))
	}
	next := *v
	next.id, next.owner = renamedID(v.id), renamedID(v.owner)
	next.code, next.text, next.headers = replaceWords(v.code, renames), replaceWords(v.text, renames), nil
	for _, header := range v.headers {
		next.headers = append(next.headers, replaceWords(header, renames))
	}
	return &next
}
