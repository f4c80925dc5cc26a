package outline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/lspclient"
	"github.com/sextant-nav/sextant/scipimport"
)

// Tools lists none: the user's server is the user's to install.
func (l *layout) Tools() []toolchain.Tool { return nil }

func (l *layout) Indexers([]*fact.File) []lang.Indexer { return nil }

func (l *layout) Workspaces(lang.Declarations, *fact.File, *fact.Site) []string {
	if l.resolver != lang.Served {
		return nil
	}
	return []string{"."}
}

func (l *layout) Server(ctx context.Context, _ string) (*lang.Server, error) {
	command := l.settings.Server
	program, err := l.host.Tools.LookPath(command[0])
	if err != nil {
		return nil, fmt.Errorf("languages.%s.server names %s, which cannot be run (%w); install it, or correct that setting", l.name, command[0], err)
	}
	var options map[string]any
	if err := json.Unmarshal([]byte(cmp.Or(l.settings.ServerOptions, "{}")), &options); err != nil {
		return nil, fmt.Errorf("languages.%s.server_options is no JSON object (%w); correct that setting", l.name, err)
	}
	cmd := l.host.Tools.Command(ctx, program, command[1:]...)
	cmd.Dir = l.root
	return &lang.Server{
		Config: lspclient.Config{
			Name: filepath.Base(program), Cmd: cmd, Folders: []string{l.root}, Options: options, Settings: options, Loading: followProgress(),
		},
		LanguageID: func(string) string { return l.name },
		// A server has announced the work that opening starts by the time that it answers something.
		Opened: func(ctx context.Context, client *lspclient.Client, files []*fact.File) error {
			_, _ = client.Definition(ctx, filepath.Join(l.root, files[0].Path), lspclient.Position{}) // any answer will do
			return client.Err()
		},
	}, nil
}

// followProgress counts a server as busy while any work that it announced goes on.
func followProgress() func(string, json.RawMessage, *lspclient.State) {
	running := map[string]bool{}
	return func(method string, params json.RawMessage, state *lspclient.State) {
		var progress struct {
			Token json.RawMessage
			Value struct{ Kind string }
		}
		if method != "$/progress" || json.Unmarshal(params, &progress) != nil {
			return
		}
		switch progress.Value.Kind {
		case "begin":
			running[string(progress.Token)] = true
		case "end":
			delete(running, string(progress.Token))
		}
		state.Busy = len(running) > 0
	}
}

// Foreign reads nothing: a dependency's symbol is named after its file.
func (l *layout) Foreign(string, string) *fact.File { return nil }

func (l *layout) Interpret(_ context.Context, session lang.Session, f *fact.File, s *fact.Site, landings []lang.Landing) (lang.Verdict, error) {
	v := lang.Verdict{Meaning: fact.Meaning{State: fact.Resolved}}
	for _, at := range landings {
		targets, ok := l.targets(f, s, at)
		if !ok {
			landings = nil
		}
		v.Targets = append(v.Targets, targets...)
	}
	if len(landings) > 0 {
		return v, nil
	}
	v = lang.Verdict{Meaning: fact.Meaning{State: fact.Undecided}}
	switch {
	case session.Client() != nil:
		v.Why = "the " + l.name + " server cannot tell what a name here means; check these sites by eye"
	case l.resolver == lang.Served:
		return lang.Verdict{}, nil
	default:
		v.Why = "no imported index speaks for this name as the sources are now; make one again and run `sextant index --scip FILE`"
	}
	return v, nil
}

// targets returns what a landing means, or false if it only leads to another use.
func (l *layout) targets(f *fact.File, s *fact.Site, at lang.Landing) ([]fact.Target, bool) {
	symbol, err := scipimport.ParseSymbol(at.Symbol)
	isGlobal := err == nil && !symbol.Local
	if at.File == nil {
		id := fact.NewID(l.name, filepath.Base(at.Path), tags.Segment(s.Name))
		if isGlobal {
			id = fact.NewID(l.name, cmp.Or(symbol.Package, symbol.Scheme), namePath(symbol))
		} else if at.Path == "" {
			return nil, true
		}
		return []fact.Target{{ID: id}}, true
	}
	if d := declarationAt(at, s.Name); d != nil {
		targets := []fact.Target{at.Target(d)}
		if d.Kind == fact.Constructor && d.Owner != "" {
			targets = append(targets, fact.Target{ID: d.Owner, Path: at.File.Path})
		}
		for i := range at.File.Decls {
			if member := &at.File.Decls[i]; s.Role == fact.RoleCall && member.Kind == fact.Constructor && member.Owner == d.ID {
				targets = append(targets, at.Target(member))
			}
		}
		return targets, true
	}
	from, to := at.File.SitesIn(at.Span)
	if from < to && at.File.Sites[from].Role == fact.RoleImport {
		return nil, false
	}
	around := lang.DeclOf(at.File, at.File.Around(at.Span.Start))
	if at.File.Path == f.Path && at.Span.Contains(s.Start) || symbol.Local || !isGlobal && around.Kind.IsCode() && !s.Is(fact.Member) {
		return nil, true // the site is the definition, or means a local
	}
	// Syntax found no declaration there. Like a dependency's, the symbol is known from its uses.
	name := tags.Segment(s.Name)
	if isGlobal {
		name = namePath(symbol)
	} else if around.Name != lang.ModuleName {
		return []fact.Target{{ID: around.ID + fact.ID("."+name)}}, true
	}
	return []fact.Target{{ID: fact.NewID(at.File.Language, at.File.Path, name)}}, true
}

// declarationAt allows for servers that name a whole declaration, or a qualified name.
func declarationAt(at lang.Landing, name string) *fact.Decl {
	if d := at.File.DeclaredAt(at.Span.Start); d != nil {
		return d
	}
	i := slices.IndexFunc(at.File.Decls, func(d fact.Decl) bool {
		return d.Name == name && (at.Span.Contains(d.NameSpan.Start) || d.Span.Start == at.Span.Start)
	})
	if i < 0 {
		return nil
	}
	return &at.File.Decls[i]
}

// namePath returns a SCIP symbol's path within its file or package.
func namePath(symbol scipimport.Symbol) string {
	var segments []string
	for i, d := range symbol.Descriptors {
		if d.Suffix != scipimport.Namespace || i == len(symbol.Descriptors)-1 {
			segments = append(segments, tags.Segment(d.Name))
		}
	}
	return strings.Join(segments, ".")
}
