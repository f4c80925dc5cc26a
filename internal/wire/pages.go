package wire

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

var (
	// The files that Next.js makes routes of, from the root of a project.
	appFile  = regexp.MustCompile(`^(?:src/)?app((?:/[^_/][^/]*)*)/(route|page)\.[jt]sx?$`)
	pageFile = regexp.MustCompile(`^(?:src/)?pages((?:/[^_/][^/]*)+)\.[jt]sx?$`)
	// unseenFolder is a route group or a slot, which no URL shows.
	unseenFolder = regexp.MustCompile(`/(?:\([^/]*\)|@[^/]*)(/|$)`)
	// apiFile is in a place that is telling enough with no import of the framework.
	apiFile = regexp.MustCompile(`^(?:src/)?(?:pages/api/.*|app/(?:.*/)?route)\.[jt]s$`)
)

// pages notes the routes that a framework makes of files by their places.
func (a *analysis) pages(lib *library) {
	projects := map[string]bool{}
	for _, file := range a.importing(lib) {
		projects[a.Entry(file).Place.Project] = true
	}
	for _, file := range a.stems["next.config"] {
		projects[a.Entry(file).Place.Project] = true
	}
	for _, e := range a.Entries() {
		name := strings.TrimPrefix(e.Path, e.Place.Project+"/")
		// A folder such as (.)photo shows another route's page in place.
		if e.Language != lib.Language || !projects[e.Place.Project] && !apiFile.MatchString(name) || strings.Contains(name, "/(.") {
			continue
		}
		pattern, methods := "", map[string]string{expr.Default: "GET"}
		if m := appFile.FindStringSubmatch(name); m != nil {
			for pattern = m[1]; unseenFolder.MatchString(pattern); {
				pattern = unseenFolder.ReplaceAllString(pattern, "$1")
			}
			if m[2] == "route" {
				methods = nil
			}
		} else if m := pageFile.FindStringSubmatch(name); m != nil {
			if pattern = strings.TrimSuffix(m[1], "/index"); strings.HasPrefix(pattern+"/", "/api/") {
				methods[expr.Default] = AnyMethod
			}
		} else {
			continue
		}
		if file := a.exprs(e.Path); file != nil {
			a.page(lib, file, "/"+strings.TrimPrefix(pattern, "/"), methods)
		}
	}
}

// page notes the routes of one file. Without methods for its exports, they are named for theirs.
func (a *analysis) page(lib *library, file *expr.File, pattern string, methods map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(file.Exports)) {
		method := methods[name]
		if methods == nil && methodOf(name) == name {
			method = name
		}
		if method == "" {
			continue
		}
		a.steps = 0
		o := operand{Expr: file.Exports[name]}
		e := a.endAt(file, o.At, &End{Kind: Serves, Protocol: HTTP, Method: method, Pattern: pattern, Library: lib.Name, Evidence: lib.Name + ", by the file's place"})
		wrappers, inner := a.unwrap(o, 0)
		e.Handler, e.Middleware = a.handler(o, inner), slices.Concat(e.Middleware, a.pageMiddleware(file, pattern), wrappers)
		a.ends = append(a.ends, e)
	}
}

// pageMiddleware returns the project's one middleware, if it has one that is for a pattern.
func (a *analysis) pageMiddleware(page *expr.File, pattern string) []Code {
	project := cmp.Or(a.Entry(page.Path).Place.Project, ".")
	for _, name := range []string{"middleware", "proxy"} {
		for _, at := range a.stems[name] {
			file := a.exprs(at)
			if file == nil || path.Dir(at) != project && path.Dir(at) != path.Join(project, "src") {
				continue
			}
			if run := cmp.Or(file.Exports[name], file.Exports[expr.Default]); run != nil && a.isMatched(file, pattern) {
				return a.middleware([]operand{{Expr: run}})
			}
		}
	}
	return nil
}

// allBut matches the usual matcher for all paths but some: /((?!api|_next).*).
var allBut = regexp.MustCompile(`^/\(\(\?!(.*)\)\.\*\)$`)

// isMatched reports whether the matcher in a file of middleware may fit a pattern.
func (a *analysis) isMatched(file *expr.File, pattern string) bool {
	if file.Exports["config"] == nil {
		return true
	}
	config := a.eval(operand{Expr: file.Exports["config"]}).best()
	if config.kind != object {
		return true
	}
	matcher, ok := a.property(config, "matcher")
	return !ok || slices.ContainsFunc(a.texts(matcher), func(t template) bool {
		if m := allBut.FindStringSubmatch(t.String()); m != nil {
			but, err := regexp.Compile("^/(?:" + strings.ReplaceAll(m[1], `\\`, `\`) + ")")
			return err != nil || !but.MatchString(pattern)
		}
		return !t.isConstant() || strings.Contains(t.String(), "(") || matchPath(t.String(), pattern) >= 0
	})
}
