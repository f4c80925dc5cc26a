package wire

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// hooksFile matches the stem of a file whose hooks apply to the plugins beside it.
var hooksFile = regexp.MustCompile(`(?i)^[_.]?auto_?hooks$`)

// autoload mounts the plugins under a folder, each at its own folder's name, as @fastify/autoload does.
func (a *analysis) autoload(m *match, isLast bool) *need {
	parent, needs := a.receiver(m)
	if needs != nil && !isLast {
		return needs
	}
	// The folder is given from that of the file: join(__dirname, "routes").
	given := a.text(m.first("folder"))
	for i := len(given) - 1; i >= 0; i-- {
		if given[i].isHole {
			given = given[i+1:]
			break
		}
	}
	root := path.Join(path.Dir(m.call.File.Path), given.String())
	options := a.eval(operand{m.call.Args[len(m.call.Args)-1], m.call.env}).best()
	is := func(key, source string) bool {
		o, ok := a.property(options, key)
		return ok && o.Source() == source
	}
	var plugins []*expr.File
	hooks, indexed := map[string]*expr.Func{}, map[string]bool{}
	for _, e := range a.Entries() {
		if e.Language != m.lib.Language || !strings.HasPrefix(e.Path, root+"/") || a.exprs(e.Path) == nil {
			continue
		}
		switch folder := path.Dir(e.Path); {
		case !hooksFile.MatchString(path.Base(stem(e.Path))):
			plugins, indexed[folder] = append(plugins, a.exprs(e.Path)), indexed[folder] || stem(e.Path) == folder
		case is("autoHooks", "true"):
			hooks[folder] = a.plugin(a.exprs(e.Path), m.lib)
		}
	}
	// holder returns the router that has the hooks which apply in a folder.
	var holder func(folder string) *node
	holder = func(folder string) *node {
		outer := parent
		if folder != root && is("cascadeHooks", "true") {
			outer = holder(path.Dir(folder))
		}
		if hooks[folder] == nil {
			return outer
		}
		n := a.root(m.lib, hooks[folder])
		a.attach(n, &edge{to: outer, chain: m.site.chain})
		return n
	}
	for _, file := range plugins {
		folder := path.Dir(file.Path)
		if indexed[folder] && stem(file.Path) != folder {
			continue // an index stands for its folder's files
		}
		own := template{{text: strings.TrimPrefix(folder, root)}}
		if is("dirNameRoutePrefix", "false") {
			own = nil
		} else if is("routeParams", "true") {
			own[0].text = strings.NewReplacer("__", ":", "/_", "/:").Replace(own[0].text)
		}
		prefix := joinPaths(a.text(m.first("path")), own)
		if auto, ok := a.exported(file, "autoPrefix"); ok && is("appendAutoPrefix", "true") {
			prefix = joinPaths(prefix, auto)
		} else if ok {
			prefix = joinPaths(a.text(m.first("path")), auto)
		}
		if override, ok := a.exported(file, "prefixOverride"); ok {
			prefix = override
		}
		if f := a.plugin(file, m.lib); f != nil {
			a.attach(a.root(m.lib, f), &edge{to: holder(folder), prefix: prefix, chain: m.site.chain})
		}
	}
	return nil
}

// plugin returns a file's main function, and notes that a library calls it with a router. It may be nil.
func (a *analysis) plugin(file *expr.File, lib *library) *expr.Func {
	v := a.export(file, expr.Default, map[*expr.File]bool{}).best()
	if v.kind != function || len(v.source.Func.Params) == 0 {
		return nil
	}
	a.plugins[v.source.Func] = lib
	return v.source.Func
}

// exported returns the text that a file exports under a name.
func (a *analysis) exported(file *expr.File, name string) (template, bool) {
	if file.Exports[name] == nil {
		return nil, false
	}
	return slices.Clone(a.text(operand{Expr: file.Exports[name]})), true
}
