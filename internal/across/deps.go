package across

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/architecture"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/tool"
)

// readManifests learns what each member offers and requires.
func (s *session) readManifests(ctx context.Context) {
	var unknown []*member
	for _, m := range s.members {
		if m.Digest != nil && m.Unavailable == "" {
			m.manifests = m.Digest.manifests
		} else {
			unknown = append(unknown, m)
		}
	}
	s.each(unknown, func(_ int, m *member) {
		answer := tool.Manifests{Manifests: &architecture.Manifests{}}
		s.ask(ctx, m, tool.Request{Op: "manifests", JSON: true}, &answer)
		m.manifests = answer.Manifests
	})
	s.providers = map[string][]*member{}
	for _, m := range s.members {
		for _, p := range m.manifests.Packages {
			if !slices.Contains(s.providers[p.Key], m) {
				s.providers[p.Key] = append(s.providers[p.Key], m)
			}
		}
	}
}

// providersOf returns the others that have a package which a member requires and lacks.
func (s *session) providersOf(m *member, r *architecture.Required) []*member {
	isOwn := func(p lang.Package) bool { return p.Name == r.Name && p.Key == r.Key }
	if providers := s.providers[r.Key]; !slices.Contains(providers, m) {
		return providers
	} else if !slices.ContainsFunc(m.manifests.Packages, isOwn) { // it is another major version
		return slices.DeleteFunc(slices.Clone(providers), func(other *member) bool { return other == m })
	}
	return nil
}

// dependsOn reports whether one member requires a package of another, directly or through others.
func (s *session) dependsOn(user, supplier *member) bool {
	if s.uses[user] == nil {
		used := map[*member]bool{}
		for queue := []*member{user}; len(queue) > 0; queue = queue[1:] {
			for i := range queue[0].manifests.Requirements {
				for _, provider := range s.providersOf(queue[0], &queue[0].manifests.Requirements[i]) {
					if !used[provider] {
						used[provider], queue = true, append(queue, provider)
					}
				}
			}
		}
		s.uses[user] = used
	}
	return s.uses[user][supplier]
}

// deps lists the requirements between the members or, given the name of a repository
// or of any package, those of it and on it.
func (s *session) deps(ctx context.Context) (tool.Result, error) {
	s.readManifests(ctx)
	name := strings.TrimSpace(s.Args.String("path"))
	isKnown := name == "" || s.named(name) != nil
	var offers []tool.Offer
	var found []tool.RepoDependency
	for _, m := range s.members {
		s.doubt(m, m.manifests.Gaps...)
		offers = append(offers, tool.Offer{Repo: m.Name, Commit: m.Commit, Packages: append([]lang.Package{}, m.manifests.Packages...)})
		isKnown = isKnown || slices.ContainsFunc(m.manifests.Packages, func(p lang.Package) bool { return p.Name == name })
		for i := range m.manifests.Requirements {
			r := &m.manifests.Requirements[i]
			isNamed := name != "" && (r.Name == name || strings.HasSuffix(r.Key, " "+name))
			isKnown = isKnown || isNamed
			providers := s.providersOf(m, r)
			if len(providers) == 0 && isNamed && s.within(m.Name, r.Manifest) {
				found = append(found, tool.RepoDependency{Repo: m.Name, Requirement: r.Requirement})
			}
			for _, provider := range providers {
				if (name == "" || isNamed || name == m.Name || name == provider.Name) && (s.within(m.Name, r.Manifest) || provider.in == ".") {
					offered := provider.manifests.Packages[slices.IndexFunc(provider.manifests.Packages, func(p lang.Package) bool { return p.Key == r.Key })]
					found = append(found, tool.RepoDependency{Repo: m.Name, Requirement: r.Requirement, Provider: provider.Name, Offered: offered.Version})
				}
			}
		}
	}
	if !isKnown {
		return nil, s.notFound(tool.Usagef("%q is no repository, and no package that one offers or requires", name))
	}
	slices.SortStableFunc(found, func(a, b tool.RepoDependency) int {
		return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Manifest, b.Manifest), cmp.Compare(a.Kind, b.Kind))
	})
	return s.Deps(offers, slices.CompactFunc(found, func(a, b tool.RepoDependency) bool {
		a.Options, a.Version = b.Options, b.Version // a manifest may repeat one for several platforms
		return a == b
	}))
}
