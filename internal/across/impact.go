package across

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/impact"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/wire"
)

// impact starts from the plan of the symbol's own repository, and adds what the others have.
func (s *session) impact(ctx context.Context) (tool.Result, error) {
	depth, err := s.Depth(3)
	switch {
	case err != nil:
		return nil, err
	case strings.TrimSpace(s.Args.String("symbol")) == "":
		return nil, tool.Usagef("the impact of a diff is for one checkout; name a symbol to see its users in all repositories")
	case s.Args.Int("max-callers", 0) < 0:
		return nil, tool.Usagef("--max-callers must not be negative")
	}
	subject, err := s.lookUp(ctx, s.Args.String("symbol"))
	if err != nil {
		return nil, err
	}
	plan := s.ownPlan(ctx, subject)
	family := s.family(ctx, subject, plan)
	var wants []want
	plan.Related = []tool.Symbol{}
	for i, relative := range family {
		if i > 0 {
			plan.Related = append(plan.Related, relative.Symbol)
		}
		if i == 0 || relative.Repo != "" {
			wants = append(wants, want{tool.Places, relative, subject})
		}
	}
	places := s.inScope(rowsOf(s.spread(ctx, wants, false)))
	uses := s.inScope(s.climb(ctx, subject, depth, func(of *tool.Subject) tool.Relation {
		if of.Kind.IsCode() || of.Repo == "" {
			return tool.Callers
		}
		return tool.Refs
	}))
	uses = slices.DeleteFunc(uses, func(row *tool.Row) bool { return row.Kind == "import" })
	declared := slices.DeleteFunc(slices.Clone(places), func(row *tool.Row) bool { return row.Kind != impact.Declaration })
	if !s.Args.Bool("no-tests") {
		s.addReach(ctx, plan, subject, slices.Concat(uses, declared), depth)
		s.addClients(ctx, plan)
	}
	return s.Impact(subject, plan, places, uses)
}

// ownPlan returns what the subject's repository says of a change to it.
func (s *session) ownPlan(ctx context.Context, subject *tool.Subject) *tool.Plan {
	plan := &tool.Plan{Public: true, Impact: tool.Impact{
		Changed: []tool.ChangedSymbol{{Symbol: subject.Symbol, Public: true}}, Tests: []tool.Reached{}, Commands: []string{},
		Widened: []string{}, Mentions: []tool.Mentioned{}, Routes: []tool.ReachedRoute{},
	}}
	m := s.named(subject.Repo)
	args := tool.Args{"symbol": string(subject.ID), "depth": 1, "all": true, "no-tests": s.Args["no-tests"]}
	if m == nil || !s.ask(ctx, m, tool.Request{Op: "impact", Args: args, JSON: true}, plan) {
		return plan
	}
	s.doubt(m, plan.Gaps...)
	for i := range plan.Changed {
		plan.Changed[i].Repo = m.Name
	}
	own := tool.Reach{Tests: plan.Tests, Commands: plan.Commands, Widened: plan.Widened, Routes: plan.Routes}
	plan.Tests, plan.Commands, plan.Widened, plan.Routes = []tool.Reached{}, []string{}, []string{}, []tool.ReachedRoute{}
	plan.Mentions = slices.DeleteFunc(plan.Mentions, func(mention tool.Mentioned) bool { return !s.within(m.Name, mention.Path) })
	if m.in != "" {
		s.add(plan, m, &own, 0)
	}
	return plan
}

// family returns a symbol and all that must keep its name: what it implements, their
// other implementations, and so on. It stops at the symbols of dependencies.
func (s *session) family(ctx context.Context, subject *tool.Subject, plan *tool.Plan) []*tool.Subject {
	family := []*tool.Subject{subject}
	for _, related := range plan.Related {
		portrait := query.Portrait{}
		portrait.ID = related.ID
		family = append(family, &tool.Subject{Symbol: tool.Symbol{ID: related.ID, Name: related.Name, Kind: related.Kind}, Portrait: portrait})
	}
	family = s.atHome(ctx, family)
	for done := 0; done < len(family); {
		level := slices.DeleteFunc(slices.Clone(family[done:]), func(other *tool.Subject) bool {
			return !isMember(other) || other.Repo == "" && other != subject
		})
		done = len(family)
		for _, relation := range []tool.Relation{tool.Supers, tool.Subs} {
			s.relate(ctx, relation, level)
			for _, member := range level {
				family = append(family, s.relatives(relation, member)...)
			}
		}
		family = slices.Concat(family[:done], slices.DeleteFunc(distinct(family)[done:], func(other *tool.Subject) bool { return other.ID.Name() != subject.ID.Name() }))
	}
	return family
}

// addReach adds the tests and routes of the other members that lead to some rows.
func (s *session) addReach(ctx context.Context, plan *tool.Plan, subject *tool.Subject, rows []*tool.Row, depth int) {
	byRepo := map[string][]*tool.Row{}
	for _, row := range rows {
		byRepo[row.Repo] = append(byRepo[row.Repo], row)
	}
	members := slices.DeleteFunc(s.selected(), func(m *member) bool { return byRepo[m.Name] == nil || m.Name == subject.Repo })
	reaches := make([]tool.Reach, len(members))
	s.each(members, func(i int, m *member) {
		s.ask(ctx, m, tool.ReachRequest(byRepo[m.Name]), &reaches[i])
	})
	for i, m := range members {
		s.doubt(m, reaches[i].Gaps...)
		s.add(plan, m, &reaches[i], slices.MinFunc(byRepo[m.Name], func(a, b *tool.Row) int { return a.Depth - b.Depth }).Depth)
	}
	slices.SortStableFunc(plan.Tests, func(a, b tool.Reached) int { return cmp.Compare(a.Depth, b.Depth) })
	if slices.ContainsFunc(rows, func(row *tool.Row) bool { return row.Depth == depth && !row.Test }) {
		plan.Widened = append(plan.Widened, fmt.Sprintf("a repository that is first reached after more than %d hops has no tests here; raise --depth", depth))
	}
}

// add puts a member's tests and routes into the plan, the tests so many hops further away.
func (s *session) add(plan *tool.Plan, m *member, reach *tool.Reach, hops int) {
	for _, test := range reach.Tests {
		if test.Repo, test.Depth = m.Name, test.Depth+hops; s.within(m.Name, test.Path) {
			plan.Tests = append(plan.Tests, test)
		}
	}
	for _, command := range reach.Commands {
		plan.Commands = append(plan.Commands, command+" # in "+m.Name)
	}
	for _, reason := range reach.Widened {
		plan.Widened = append(plan.Widened, "["+m.Name+"] "+reason)
	}
	for _, route := range reach.Routes {
		route.Repository, plan.Routes = m.Name, append(plan.Routes, route)
	}
	plan.RoutesInDoubt = plan.RoutesInDoubt || reach.InDoubt
}

// addClients names those who send to the plan's routes, from any member. Routes are
// inferred, so what is in doubt about them is no gap of the exact parts.
func (s *session) addClients(ctx context.Context, plan *tool.Plan) {
	if len(plan.Routes) == 0 {
		return
	}
	ends, gaps := s.ends(ctx, s.members)
	clients := map[string][]*wire.End{}
	for _, link := range wire.Links(ends) {
		for _, to := range link.To {
			clients[addressOf(to)] = append(clients[addressOf(to)], link.From)
		}
	}
	for i, route := range plan.Routes {
		plan.Routes[i].Clients = append([]*wire.End{}, clients[addressOf(route.End)]...)
	}
	plan.RoutesInDoubt = plan.RoutesInDoubt || len(gaps) > 0
}
