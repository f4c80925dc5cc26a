package extract

import (
	"path"
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

const unreadable = "the TypeScript compiler cannot read Vue, Svelte, Astro or MDX files; check their sites by eye"

var (
	scriptElement = regexp.MustCompile(`(?is)<script\b((?:"[^"]*"|'[^']*'|[^>"'])*)>(.*?)</script>`)
	frontMatter   = regexp.MustCompile(`(?s)\A\s*---\r?\n(.*?)\n---`)
	// mdxModule matches a paragraph that is code.
	mdxModule = regexp.MustCompile(`(?m)^(?:import\s+(?:[\w${*].*\bfrom\b|[{"'])|export\s+(?:const|function|default|async|let|class|[{*])).*(?:\n[^\r\n].*)*`)
	// inert matches what looks like code and does not run.
	inert    = regexp.MustCompile(`(?is)<style\b.*?</style>|<!--.*?-->|<script\b.*?</script>`)
	inertMDX = regexp.MustCompile("(?s)````.*?````|```.*?```|~~~.*?~~~|`[^`\n]*`")
	word     = regexp.MustCompile(`[\pL_$][\pL\pN_$]*`)
)

// scripts returns an embedding file with all but its scripts blanked.
func (x *extractor) scripts() (string, *syntax.Grammar) {
	source, grammar := x.f.Source, syntax.TypeScript
	out := []byte(source)
	fill(out, ' ')
	keep := func(from, to int) { copy(out[from:to], source[from:to]) }
	switch path.Ext(x.f.Path) {
	case ".mdx":
		for _, m := range mdxModule.FindAllStringIndex(blank(source, inertMDX), -1) {
			keep(m[0], m[1])
		}
		return string(out), syntax.TSX
	case ".astro":
		if m := frontMatter.FindStringSubmatchIndex(source); m != nil {
			keep(m[2], m[3])
		}
	}
	for _, m := range scriptElement.FindAllStringSubmatchIndex(source, -1) {
		attributes := source[m[2]:m[3]]
		if strings.Contains(attributes, "sx") {
			grammar = syntax.TSX
		}
		if !strings.Contains(attributes, "json") {
			keep(m[4], m[5])
		}
	}
	return string(out), grammar
}

func blank(text string, pattern *regexp.Regexp) string {
	out := []byte(text)
	for _, m := range pattern.FindAllStringIndex(text, -1) {
		fill(out[m[0]:m[1]], ' ')
	}
	return string(out)
}

// template takes for a use each word outside the scripts that looks like a call
// or a component, or that stands in braces or in an attribute's value.
func (x *extractor) template(script string) {
	markup := blank(x.f.Source, inert)
	if path.Ext(x.f.Path) == ".mdx" {
		markup = blank(x.f.Source, inertMDX)
	}
	depth, quoted, at := 0, false, 0
	for _, m := range word.FindAllStringIndex(markup, -1) {
		for ; at < m[0]; at++ {
			switch c := markup[at]; {
			case script[at] != ' ':
			case c == '{':
				depth++
			case c == '}':
				depth = max(depth-1, 0)
			case c == '"':
				quoted = !quoted && isDirective(markup[:at])
			}
		}
		before, after := markup[:m[0]], markup[m[1]:]
		component := strings.HasSuffix(before, "<") && isComponentName(markup[m[0]:m[1]])
		if script[m[0]] != ' ' || depth == 0 && !quoted && !component && !strings.HasSuffix(before, "use:") {
			continue
		}
		role := fact.RoleValue
		if component || strings.HasPrefix(after, "(") {
			role = fact.RoleCall
		}
		if r := x.refer(fact.NewSpan(m[0], m[1]), role, 0); strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "...") {
			r.Flags = fact.Member
		} else {
			r.scope, r.space = x.module, values
		}
	}
}

// isDirective reports whether a text ends in the start of an attribute whose value is code in Vue.
func isDirective(text string) bool {
	name, ok := strings.CutSuffix(text, "=")
	if !ok {
		return false
	}
	name = name[strings.LastIndexAny(name, " \t\n")+1:]
	return strings.HasPrefix(name, ":") || strings.HasPrefix(name, "@") || strings.HasPrefix(name, "v-")
}

// settleEmbedded gives its meaning to a site about which no compiler can be asked.
func (x *extractor) settleEmbedded(r *reference) {
	r.Flags |= fact.Fixed
	r.Meaning = fact.Meaning{State: fact.Undecided, Why: unreadable}
	switch {
	case r.origin != nil && x.modules.IsThirdParty(x.f.Path, r.origin.Module):
		r.Meaning = fact.Meaning{State: fact.Resolved, Targets: []fact.Target{{ID: r.origin.ID()}}}
	case r.receiver != nil && r.receiver.builtin, r.Is(Contextual):
		r.Meaning = fact.Meaning{State: fact.Resolved}
	}
}
