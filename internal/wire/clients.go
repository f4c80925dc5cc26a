package wire

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// request notes an outgoing call.
func (a *analysis) request(m *match, isLast bool) *need {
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
		if methodNeeds == nil && unknownOptions == nil && len(urls[0]) > 1 && !urls[0].isVague() && urlNeed(urls[0][1:]) == nil {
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
	for _, url := range urls {
		if len(prefixes) > 0 && !strings.Contains(url.String(), "://") {
			url = joinPaths(prefixes[0], url)
		}
		for _, method := range methods {
			e := a.end(m, Requests)
			e.Method = method
			e.Base, e.Pattern, e.Vague = splitURL(url)
			a.ends = append(a.ends, e)
		}
	}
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
	hostPattern = regexp.MustCompile(`^(?:[\w${}.]+://[^/]*|(?:\$?\{[^}]*\}(?::\d*)?)+)`)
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
	return base, path, url.defaults().isVague() || path == "" && !strings.Contains(base, "://")
}

// message notes a call that sends or receives messages, or binds a queue.
func (a *analysis) message(m *match, isLast bool) *need {
	operands := m.roles["topic"]
	if operands == nil && m.roles["queue"] == nil {
		operands = a.settings(m, "topic")
	} else {
		m.needs = nil
	}
	topics, topicNeeds := a.allTexts(operands)
	exchanges, exchangeNeeds := a.allTexts([]operand{m.first("exchange")})
	queues, queueNeeds := a.allTexts([]operand{m.first("queue")})
	if n := cmp.Or(topicNeeds, exchangeNeeds, queueNeeds); n != nil && !isLast {
		return m.site.wants(n)
	}
	handler := m.first("handler")
	if n := a.eval(handler).best().needs; n != nil && !isLast {
		return n
	}
	if topics == nil && m.roles["queue"] == nil {
		if m.needs != nil && !isLast {
			return m.needs
		}
		topics = []template{{{text: "topic", isHole: true}}}
	} else if topics == nil {
		topics = []template{nil}
	}
	for _, topic := range topics {
		for _, queue := range queues {
			e := a.end(m, Kind(m.action))
			e.Pattern, e.Queue, e.Exchange = topic.defaults().String(), queue.defaults().String(), append(exchanges, nil)[0].defaults().String()
			// Two ends that read the same variable agree, whatever its value.
			isVariable := slices.ContainsFunc(topic, func(p part) bool { return p.isVariable })
			e.Vague = topic.defaults().isVague() && !isVariable && e.Exchange == ""
			if m.roles["handler"] != nil {
				_, inner := a.unwrap(handler, 0)
				if code := a.handler(handler, inner); code.Path != "" {
					e.Handler = code
				}
			}
			a.ends = append(a.ends, e)
		}
	}
	return nil
}
