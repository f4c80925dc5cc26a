package wire

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Link leads from an end that sends to those that may receive.
type Link struct {
	From *End
	To   []*End
	// Ambiguous is set when a request fits several routes, of which only one can be
	// meant, or when a message reaches a queue only if a key that is not known fits.
	Ambiguous bool
	// Why says what the ends have in common or, where there are none, why not.
	Why string
}

// Links returns a link for each request and each publication.
func Links(ends []*End) []Link {
	var links []Link
	routes := newRouteIndex(ends)
	for _, from := range ends {
		switch from.Kind {
		case Requests:
			if link := linkRequest(from, routes); !from.Tentative || link.To != nil {
				links = append(links, link)
			}
		case Publishes:
			links = append(links, linkMessage(from, ends))
		}
	}
	return links
}

// publicHost matches a base with a host outside any cluster or machine.
var publicHost = regexp.MustCompile(`^\w+://(?:[\w-]+\.)+(?:com|org|net|io|dev|app|co|ai|me|cloud|[a-z]{2})(?::\d+)?$`)

func linkRequest(from *End, routes *routeIndex) Link {
	link := Link{From: from, Why: "same service and method"}
	switch {
	case from.Vague:
		return Link{From: from, Why: "its URL is not constant"}
	case publicHost.MatchString(from.Base):
		return Link{From: from, Why: "an outside host"}
	case from.Protocol == GRPC:
		link.To = slices.DeleteFunc(slices.Clone(routes.ends), func(e *End) bool {
			return e.Kind != Serves || e.Protocol != GRPC || rpcKey(e.Pattern) != rpcKey(from.Pattern)
		})
	default:
		telling := func(routes []*End) []*End {
			return slices.DeleteFunc(routes, func(e *End) bool { return isCatchAll(e.Pattern) && !isMeant(e, from) })
		}
		if link.To, link.Why = routesFor(telling(routes.fitting(from.Pattern)), from.Method, from.Pattern), "method and path fit"; link.To == nil && !strings.HasSuffix(from.Base, ":") {
			link.To, link.Why = routesEnding(telling(routes.ending(from.Pattern)), from), "the path fits the route's end, if the base has the rest"
		}
	}
	if link.To == nil {
		return Link{From: from, Why: "nothing here serves it"}
	}
	if isMisdirected(from, routes) {
		return Link{From: from, Why: "the service that its host names does not serve it"}
	}
	narrow := func(why string, keep func(*End) bool) {
		if kept := slices.DeleteFunc(slices.Clone(link.To), func(e *End) bool { return !keep(e) }); len(kept) > 0 && len(kept) < len(link.To) {
			link.To, link.Why = kept, link.Why+why
		}
	}
	narrow(", and the base names the service", func(e *End) bool { return names(from.Base, e.Service) })
	if from.Base == "" && from.Protocol == HTTP {
		narrow(", in the same service", func(e *End) bool { return e.Service == from.Service && e.Repository == from.Repository })
	}
	link.Ambiguous = len(link.To) > 1
	return link
}

// hostName matches a host of one word, as a service has in its cluster.
var hostName = regexp.MustCompile(`://([\w-]+)(?::\d+)?\}?$`)

// isMisdirected reports whether a request's host is the very name of a service which has routes, and none that fits it.
func isMisdirected(from *End, routes *routeIndex) bool {
	host := hostName.FindStringSubmatch(from.Base)
	if host == nil {
		return false
	}
	its := slices.DeleteFunc(routes.fitting(from.Pattern), func(e *End) bool { return e.Service != host[1] })
	return routes.services[host[1]] && routesFor(its, from.Method, from.Pattern) == nil
}

// isMeant reports whether a request is for a route that has no constant word. Such a route fits
// too much to be evidence, unless the request has its very shape and a base that is known.
func isMeant(route, from *End) bool {
	isBaseKnown := !strings.Contains(strings.ReplaceAll(from.Base, "${", ""), "{")
	return isBaseKnown && isCatchAll(from.Pattern) && !isRest(route.Pattern) && len(segments(route.Pattern)) == len(segments(from.Pattern))
}

func rpcKey(pattern string) string {
	service, method, _ := strings.Cut(strings.ToLower(pattern), "/")
	for _, suffix := range []string{"service", "service"} { // grpc-js names AuthService's descriptor AuthServiceService
		service = strings.TrimSuffix(service, suffix)
	}
	return service + "/" + method
}

// names reports whether a host or a variable has a word of a service's name.
func names(base, service string) bool {
	split := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s), func(c rune) bool { return c == '_' || isNotNamePart(c) })
	}
	return slices.ContainsFunc(split(service), func(word string) bool {
		if len(word) > 4 {
			word = strings.TrimSuffix(word, "s") // USER_URL is that of users
		}
		word = strings.TrimSuffix(word, "service")
		return len(word) > 2 && word != "svc" && strings.Contains(strings.ToLower(base), word)
	})
}

func isCatchAll(pattern string) bool {
	return !slices.ContainsFunc(segments(pattern), func(s string) bool { return !isParameter(s) })
}

// routesFor returns the routes that a method and a path fit best in each service. The
// method may be empty, and the path may have parameters of its own.
func routesFor(ends []*End, method, path string) []*End {
	var found []*End
	scores, best := map[*End]int{}, map[[2]string]int{}
	for _, e := range ends {
		if !e.IsRoute() || e.Vague || method != "" && method != AnyMethod && e.Method != AnyMethod && e.Method != method {
			continue
		}
		if score := e.fit(path); score >= 0 {
			if score *= 2; e.Method == method {
				score++
			}
			service := [2]string{e.Repository, e.Service}
			found, scores[e], best[service] = append(found, e), score, max(best[service], score)
		}
	}
	if found = slices.DeleteFunc(found, func(e *End) bool { return scores[e] < best[[2]string{e.Repository, e.Service}] }); len(found) == 0 {
		return nil
	}
	return found
}

// fit says how closely a path fits a route, or returns -1. A prefix that is not
// constant may stand for any part of the path, or for none.
func (e *End) fit(path string) int {
	prefix, pattern := e.split()
	if prefix == "" {
		return matchPath(pattern, path)
	}
	for rest := segments(path); ; rest = rest[1:] {
		if score := matchPath(pattern, strings.Join(rest, "/")); score >= 0 || len(rest) == 0 || isCatchAll(pattern) {
			return score
		}
	}
}

// split returns the prefix of a route that is not constant, and the pattern after it.
func (e *End) split() (prefix, pattern string) {
	if pattern = e.Pattern; e.Subtree {
		pattern += "*"
	}
	prefix = hostPattern.FindString(pattern)
	return prefix, pattern[len(prefix):]
}

// routesEnding returns the routes whose ends a request fits, where its base is not constant.
func routesEnding(routes []*End, from *End) []*End {
	var found []*End
	for _, e := range routes {
		all, n := segments(e.Pattern), len(segments(from.Pattern))
		if len(all) <= n || !strings.Contains(from.Base, "{") || strings.Contains(from.Base, "://") {
			continue
		}
		tail := *e
		tail.Pattern = strings.Join(all[len(all)-n:], "/")
		if !slices.ContainsFunc(all[:len(all)-n+min(n, 1)], isParameter) && routesFor([]*End{&tail}, from.Method, from.Pattern) != nil {
			found = append(found, e)
		}
	}
	return found
}

func segments(path string) []string {
	return slices.DeleteFunc(strings.Split(path, "/"), func(s string) bool { return s == "" || s == "{$}" })
}

func isParameter(segment string) bool { return strings.ContainsAny(segment, ":{[*<") }

// isRest reports whether a parameter takes all that is left of a path.
func isRest(segment string) bool {
	return strings.Contains(segment, "*") || strings.Contains(segment, "...") || strings.Contains(segment, ".+")
}

// What is constant around a parameter that is only part of a segment, with the parameter's first or last character.
var (
	constantStart = regexp.MustCompile(`^[\w.@-]+[:{<]`)
	constantEnd   = regexp.MustCompile(`\}[\w.:-]+$`)
)

// matchPath says how closely a path fits a pattern, or returns -1. A hole in the
// path fits only a parameter.
func matchPath(pattern, path string) int {
	want, have := segments(pattern), segments(path)
	score := 1
	for i, w := range want {
		switch {
		case isRest(w) && i == len(want)-1:
			return score - 1
		case i >= len(have) && strings.HasSuffix(w, "?"):
		case i >= len(have), w != have[i] && !isParameter(w):
			return -1
		case !isParameter(w):
			score += 3
		default:
			start, end := constantStart.FindString(w), constantEnd.FindString(w)
			start, end = start[:max(len(start)-1, 0)], strings.TrimPrefix(end, "}")
			if !strings.HasPrefix(have[i], start) || !strings.HasSuffix(have[i], end) {
				return -1
			}
			score += 2 + min(len(start+end), 1)
		}
	}
	if len(have) > len(want) {
		return -1
	}
	return score
}

// Named returns the ends that receive what a text names: "POST /login", a URL, a topic or "Service/Method".
func Named(ends []*End, name string) []*End {
	if i := slices.IndexFunc(ends, func(e *End) bool { return e.Handle() == name }); i >= 0 {
		return ends[i : i+1]
	}
	method, rest, _ := strings.Cut(strings.TrimSpace(name), " ")
	if rest == "" {
		method, rest = "", method
	}
	method, rest = strings.ToUpper(method), strings.TrimSpace(rest)
	if base, path, _ := splitURL(template{{text: rest}}); strings.HasPrefix(rest, "/") || strings.Contains(base, "://") {
		exact := slices.DeleteFunc(slices.Clone(ends), func(e *End) bool {
			return !e.IsRoute() || e.Pattern != rest || method != "" && e.Method != method
		})
		if len(exact) > 0 {
			return exact
		}
		routes := routesFor(ends, method, cmp.Or(path, "/"))
		if named := slices.DeleteFunc(slices.Clone(routes), func(e *End) bool { return !names(base, e.Service) }); len(named) > 0 {
			return named
		}
		return routes
	}
	return slices.DeleteFunc(slices.Clone(ends), func(e *End) bool {
		isRPC := e.Kind == Serves && e.Protocol == GRPC && rpcKey(e.Pattern) == rpcKey(rest)
		return !isRPC && (e.Kind != Subscribes || e.Vague || e.Queue != rest && !matchTopic(e.Protocol, e.Pattern, rest))
	})
}
