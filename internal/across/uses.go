package across

import (
	"context"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/tool"
)

func (s *session) callers(ctx context.Context) (tool.Result, error) {
	depth, err := s.Depth(1)
	if err != nil {
		return nil, err
	}
	subject, err := s.lookUp(ctx, s.Args.String("symbol"))
	if err != nil {
		return nil, err
	}
	return s.Sites(subject, s.inScope(s.climb(ctx, subject, depth, func(*tool.Subject) tool.Relation { return tool.Callers })))
}

func (s *session) refs(ctx context.Context) (tool.Result, error) {
	subject, err := s.lookUp(ctx, s.Args.String("symbol"))
	if err != nil {
		return nil, err
	}
	return s.Sites(subject, s.inScope(rowsOf(s.spread(ctx, []want{{tool.Refs, subject, subject}}, false))))
}

func (s *session) inScope(rows []*tool.Row) []*tool.Row {
	return slices.DeleteFunc(rows, func(row *tool.Row) bool { return !s.within(row.Repo, row.Path) })
}

// climb returns the sites that lead to a symbol, hop by hop through all the members.
func (s *session) climb(ctx context.Context, start *tool.Subject, depth int, relationFor func(*tool.Subject) tool.Relation) []*tool.Row {
	var rows []*tool.Row
	seen := map[subjectKey]bool{keyOf(start): true}
	for level, d := []*tool.Subject{start}, 1; len(level) > 0; d++ {
		findings := s.spread(ctx, s.wantsFor(ctx, level, relationFor), d < depth)
		level = nil
		for _, f := range findings {
			for _, row := range f.Rows {
				if row.Depth, row.Symbol = d, nil; d > 1 {
					row.Symbol = &tool.Symbol{Repo: f.of.Repo, ID: f.of.ID, Name: f.of.Name, Kind: f.of.Kind, Path: f.of.Path, Line: f.of.Line, Test: f.of.Test, Generated: f.of.Generated}
				}
			}
			for _, owner := range f.Subjects {
				if !seen[keyOf(owner)] {
					seen[keyOf(owner)], level = true, append(level, owner)
				}
			}
		}
		rows = append(rows, rowsOf(findings)...)
	}
	return rows
}

// wantsFor asks for the uses of some symbols and, after those, for the calls of what they implement.
func (s *session) wantsFor(ctx context.Context, subjects []*tool.Subject, relationFor func(*tool.Subject) tool.Relation) []want {
	var wants []want
	var members []*tool.Subject
	for _, subject := range subjects {
		relation := relationFor(subject)
		if wants = append(wants, want{relation, subject, subject}); relation == tool.Callers && isMember(subject) && subject.Repo != "" && !subject.Portrait.Private {
			members = append(members, subject)
		}
	}
	s.relate(ctx, tool.Supers, members)
	for _, member := range members {
		for _, super := range s.relatives(tool.Supers, member) {
			wants = append(wants, want{tool.Through, super, member})
		}
	}
	return wants
}

func isMember(subject *tool.Subject) bool {
	return !subject.Kind.IsType() && subject.Kind != fact.Impl && len(subject.ID.Segments()) > 1
}

// rowsOf returns each site once for each symbol, as it was first found for sure, with
// the requirement by which its repository has that symbol.
func rowsOf(findings []finding) []*tool.Row {
	type site struct {
		of         subjectKey
		repo, path string
		offset     int
	}
	var rows []*tool.Row
	places := map[site]int{}
	for _, f := range findings {
		for _, row := range f.Rows {
			if f.relation == tool.Through && row.Kind == query.Value && !f.of.Kind.IsCode() {
				continue
			}
			if row.Repo != f.of.Repo {
				manifests := f.member.manifests
				if row.Requires = manifests.Requiring(row.Path, row.Seen, f.subject.Portrait.Package); row.Requires == nil && f.of != f.subject {
					row.Requires = manifests.Requiring(row.Path, f.of.ID, f.of.Portrait.Package)
				}
			}
			at := site{keyOf(f.of), row.Repo, row.Path, row.Offset}
			if i, isListed := places[at]; !isListed {
				places[at], rows = len(rows), append(rows, row)
			} else if rows[i].Kind == query.Name && row.Kind != query.Name {
				rows[i] = row
			}
		}
	}
	return rows
}

func (s *session) impls(ctx context.Context) (tool.Result, error) {
	subject, err := s.lookUp(ctx, s.Args.String("symbol"))
	if err != nil {
		return nil, err
	}
	var sides [2][]tool.Relative
	for i, relation := range []tool.Relation{tool.Subs, tool.Supers} {
		s.relate(ctx, relation, []*tool.Subject{subject})
		for _, other := range s.relatives(relation, subject) {
			relative := tool.Relative{Related: tool.Related{Symbol: other.Symbol}}
			if m := s.named(other.Repo); m != nil && other.Repo != subject.Repo {
				relative.Requires = m.manifests.Requiring(other.Path, subject.ID, subject.Portrait.Package)
			}
			if s.within(other.Repo, other.Path) {
				sides[i] = append(sides[i], relative)
			}
		}
	}
	return s.Impls(subject, sides[0], sides[1])
}
