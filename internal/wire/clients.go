package wire

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// request notes an outgoing call.
func (a *analysis) request(m *match, isLast bool) *need {
	// The URL may be an object that says the rest, as fetch's Request is.
	if made := a.eval(m.first("url")).best(); a.given(made, m.lib, "url") != nil {
		m.roles["url"], m.roles["method"] = a.given(made, m.lib, "url"), append(m.roles["method"], a.given(made, m.lib, "method")...)
	}
	unknownOptions := m.needs
	urls, _ := a.allTexts(m.roles["url"])
	methods, methodNeeds := a.methods(m, "GET")
	if m.roles["method"] != nil && urls != nil {
		unknownOptions = nil
	}
	bases := m.roles["base"]
	if bases == nil {
		bases = a.settings(m, "base")
	}
	prefixes, _ := a.allTexts(bases)
	needs := cmp.Or(methodNeeds, unknownOptions)
	for _, url := range urls {
		needs = cmp.Or(urlNeed(url), needs)
	}
	if needs != nil && !isLast {
		// A base that callers give leaves the request where its path is written.
		if methodNeeds == nil && unknownOptions == nil && len(urls) > 0 && len(urls[0]) > 1 && !urls[0].isVague() && urlNeed(urls[0][1:]) == nil {
			return needs
		}
		return m.site.wants(needs)
	}
	if unknownOptions != nil && methodOf(m.call.Callee()) == "" {
		methods = []string{AnyMethod}
	}
	if urls == nil {
		urls = []template{{{text: "url", isHole: true}}}
	}
	var ends []*End
	for _, url := range urls {
		if len(prefixes) > 0 && !strings.Contains(url.String(), "://") {
			url = joinPaths(prefixes[0], url)
		}
		for _, method := range methods {
			e := a.end(m, Requests)
			e.Method = method
			e.Base, e.Pattern, e.Vague = splitURL(url)
			// Of the bases that one path may have, one stands for all: an inside one, if there is any.
			switch i := slices.IndexFunc(ends, func(old *End) bool { return old.Method == method && old.Pattern == e.Pattern }); {
			case strings.Contains(e.Base, "import.meta.url"): // it reads a file of the bundle
			case len(urls) > 1 && strings.Contains(e.Pattern, "//"): // a part had not been given its value yet
			case i < 0:
				ends = append(ends, e)
			case publicHost.MatchString(ends[i].Base):
				ends[i] = e
			}
		}
	}
	a.ends = append(a.ends, ends...)
	return nil
}

// urlNeed returns what would fill a hole that may be more than one of a path's segments or a query's values.
func urlNeed(url template) *need {
	for i, p := range url {
		before := url[:i].String()
		if strings.Contains(before, "?") {
			break
		}
		if p.needs != nil && (p.needs.item != nil || !strings.HasSuffix(before, "/") || url[:i].isVague() ||
			i == len(url)-1 && pathWord.MatchString(p.text) || hostPattern.FindString(before)+"/" == before) {
			return p.needs
		}
	}
	return nil
}

var (
	pathWord = regexp.MustCompile(`(?i)path|url|uri|endpoint|route|resource`)
	// hostPattern matches a scheme with its host, or the holes that a URL starts with.
	hostPattern = regexp.MustCompile(`^(?:[\w${}.]+://[^/?#]*|(?:\$?\{[^}]*\}(?::\d*)?)+)`)
	// queryPattern matches a query, a fragment, or a hole at the end that is no segment and so is taken for one.
	queryPattern = regexp.MustCompile(`[?#].*$|([^/}])\{[^}]*\}$`)
)

// splitURL returns what comes before a URL's path, and the path. The path in a
// variable's default is taken to be in its value too.
func splitURL(url template) (base, path string, isVague bool) {
	whole := url.String()
	if len(url) > 0 && url[0].otherwise != "" {
		rest := url.defaults().String()
		host := hostPattern.FindString(rest)
		base, path = "${"+url[0].text+"}", rest[len(host):]
		if host != "" {
			base = "${" + url[0].text + ":-" + host + "}"
		}
	} else {
		base = hostPattern.FindString(whole)
		path = whole[len(base):]
	}
	path = queryPattern.ReplaceAllString(path, "$1")
	if path != "" && path[0] != '/' {
		path = "/" + path
	}
	path = strings.ReplaceAll(path, "/./", "/")
	return base, path, url.defaults().isVague() || path == "" && !strings.Contains(base, "://")
}
