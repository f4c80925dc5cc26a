package across

import (
	"context"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/tool"
)

// want is a relation of a symbol, in all the members.
type want struct {
	relation tool.Relation
	subject  *tool.Subject
	// of is the symbol for whose sake it is wanted: itself, or what implements it.
	of *tool.Subject
}

// standing is what a member is to the repository that declares a symbol.
type standing int

const (
	stranger standing = iota
	supplier          // that one depends on it
	user              // it depends on that one, or may
	home
)

func (s *session) standingOf(m *member, w want) standing {
	origin := s.named(w.subject.Repo)
	if m == origin {
		return home
	}
	// A dependency's interface, such as io.Closer, leads to an implementation only where that is used.
	if origin == nil {
		origin = s.named(w.of.Repo)
	}
	_, hasPackages := all.Named(w.subject.ID.Language()).(lang.Distributor)
	switch {
	case origin == nil, m == origin, !hasPackages, len(origin.manifests.Gaps)+len(m.manifests.Gaps) > 0, s.dependsOn(m, origin):
		return user
	case s.dependsOn(origin, m):
		return supplier
	}
	return stranger
}

// joinsUnnamed reports whether a relation can hold with code that does not name the subject.
func (w want) joinsUnnamed() bool {
	outline := w.subject.Portrait.Outline
	if outline == nil {
		return false
	}
	isAbstract := outline[0].Kind == fact.Interface
	return w.relation == tool.Subs && isAbstract || w.relation == tool.Supers && !isAbstract
}

// bearsOn reports whether a member other than the subject's own can add to a want.
func (w want) bearsOn(m *member, as standing) bool {
	p, d := &w.subject.Portrait, m.Digest
	switch {
	case p.Private:
		return false
	case w.joinsUnnamed() && as != stranger:
		return w.subject.Kind.IsType() || d.has(declaredName, p.Spellings...) || d.has(spelled, p.Spellings...) || d.has(flawed, p.ID.Language())
	case w.relation == tool.Supers, w.relation == tool.Subs && p.Outline != nil && !w.joinsUnnamed():
		return false
	case as == user:
		return d.has(spelled, p.Spellings...) || d.has(spelled, p.ID.Name()) || d.has(flawed, p.ID.Language()) ||
			w.relation == tool.Subs && d.has(declaredName, p.ID.Name())
	}
	// Without a manifest that says so, it can use the subject only by a path on its machine.
	return !w.joinsUnnamed() && w.subject.Repo != "" && d.has(usedID, string(p.ID))
}

// finding is what one member has for a want.
type finding struct {
	want
	member *member
	tool.Finding
}

// spread asks for some wants wherever they can be met, in one round. The findings
// are ordered as the wants are, and then by member.
func (s *session) spread(ctx context.Context, wants []want, withOwners bool) []finding {
	inquiries := map[*member][]tool.Inquiry{}
	var asked []finding
	for _, w := range wants {
		for _, m := range s.members {
			if as := s.standingOf(m, w); as == home || w.bearsOn(m, as) {
				isStranger := as < user && !w.joinsUnnamed()
				inquiries[m] = append(inquiries[m], tool.Inquiry{Relation: w.relation, Subject: w.subject, Home: as == home, Stranger: isStranger, Owners: withOwners})
				asked = append(asked, finding{want: w, member: m})
			}
		}
	}
	findings := s.inquire(ctx, inquiries, true)
	for i := range asked {
		if rest := findings[asked[i].member]; len(rest) > 0 {
			asked[i].Finding, findings[asked[i].member] = rest[0], rest[1:]
		}
	}
	return asked
}

// relationOf names the supers or the subs of a symbol.
type relationOf struct {
	relation tool.Relation
	subjectKey
}

// relate finds the supers or subs of some symbols, and theirs in turn, for [session.relatives].
func (s *session) relate(ctx context.Context, relation tool.Relation, subjects []*tool.Subject) {
	for len(subjects) > 0 {
		var wants []want
		for _, subject := range subjects {
			if key := (relationOf{relation, keyOf(subject)}); s.related[key] == nil {
				s.related[key], wants = []*tool.Subject{}, append(wants, want{relation, subject, subject})
			}
		}
		findings := s.spread(ctx, wants, false)
		var found []*tool.Subject
		for _, f := range findings {
			found = append(found, f.Subjects...)
		}
		s.findHomes(ctx, found)
		subjects = nil
		for _, f := range findings {
			key := relationOf{relation, keyOf(f.subject)}
			for _, relative := range s.atHome(ctx, f.Subjects) {
				// A member gives all the supers that it knows of, but only its own subs.
				if s.related[key] = append(s.related[key], relative); relative.Repo != "" && (relation == tool.Subs || relative.Repo != f.member.Name) {
					subjects = append(subjects, relative)
				}
			}
		}
	}
}

// relatives returns all that relate found above or below a symbol.
func (s *session) relatives(relation tool.Relation, subject *tool.Subject) []*tool.Subject {
	found, seen := []*tool.Subject{subject}, map[subjectKey]bool{keyOf(subject): true}
	for i := 0; i < len(found); i++ {
		for _, next := range s.related[relationOf{relation, keyOf(found[i])}] {
			if !seen[keyOf(next)] {
				seen[keyOf(next)], found = true, append(found, next)
			}
		}
	}
	return slices.Delete(found, 0, 1)
}
