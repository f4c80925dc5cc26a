package notes

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// mostLinks bounds the links of one type in a note, but for those to its parts.
const mostLinks = 40

// body returns the generated part of a note. The summary may be nil.
func (a *Atlas) body(n *Note, summary *Summary) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s %s\n\n", n.kind(), code(n.Name()))
	if !n.IsPackage() {
		fmt.Fprintf(&b, "ID: %s\n\n", code(n.ID))
	}
	b.WriteString("## Summary\n\n")
	if summary != nil {
		fmt.Fprintf(&b, "**%s:** %s\n\n", prose(summary.Label(n.Digest)), prose(summary.Text))
	}
	if doc := n.doc(); doc != "" {
		b.WriteString(prose(doc) + "\n\n")
	}
	users := 0
	if !n.IsPackage() {
		users = a.users[n.Type.ID]
	}
	b.WriteString(n.facts(users) + a.lesserTypes(n) + "\n\n## Key lines\n\n")
	lines := summary.keyLines(n.Subject)
	if len(lines) > 0 {
		b.WriteString("Picked by the model.\n\n")
	} else if lines = a.keyLines(n.Subject); len(lines) == 0 {
		b.WriteString("It declares nothing.\n")
	}
	for _, l := range lines {
		fmt.Fprintf(&b, "- %s %s\n", code(fmt.Sprintf("%s:%d", l.File.Path, l.Number)), code(clip(l.text(), longestLine)))
	}
	b.WriteString("\n## Sources\n\n")
	for _, f := range n.files {
		sum := sha256.Sum256([]byte(f.Source))
		fmt.Fprintf(&b, "- %s sha256:%x\n", code(f.Path), sum[:8])
	}
	b.WriteString("\n## Links\n\n")
	if a.isDoubted(n.Subject) {
		fmt.Fprintf(&b, "INCOMPLETE: links may be missing; [the index](%s) says why.\n\n", href(n.file, indexFile))
	}
	if len(n.links[partOf]) == 0 {
		fmt.Fprintf(&b, "- %s: [the repository](%s)\n", partOf, href(n.file, indexFile))
	}
	for _, r := range relations {
		a.writeLinks(&b, n, r)
	}
	return b.String()
}

// lesserTypes names the types of a package that have no note, or is empty.
func (a *Atlas) lesserTypes(n *Note) string {
	if len(n.lesser) == 0 {
		return ""
	}
	var names []string
	for _, s := range slices.SortedStableFunc(slices.Values(n.lesser), a.heavierFirst) {
		names = append(names, code(s.Name()))
	}
	return "\n\nTypes without a note: " + strings.Join(capped(names, mostLinks), ", ") + "."
}

// writeLinks lists packages, then types with the weightiest first, and then what has no
// note. So a list that is cut keeps what tells most.
func (a *Atlas) writeLinks(b *strings.Builder, n *Note, r relation) {
	var targets []*Note
	var linked, named []string
	for _, l := range n.links[r] {
		if l.to == nil {
			named = append(named, code(l.name))
		} else {
			targets = append(targets, l.to)
		}
	}
	slices.SortFunc(targets, func(x, y *Note) int { return cmp.Or(a.heavierFirst(x.Subject, y.Subject), cmp.Compare(x.ID, y.ID)) })
	for _, to := range targets {
		text := fmt.Sprintf("[%s](%s)", code(to.Name()), href(n.file, to.file))
		if !to.IsPackage() && to.Folder != n.Folder {
			text += " in " + code(to.Folder)
		}
		linked = append(linked, text)
	}
	slices.Sort(named)
	all := slices.Concat(linked, named)
	if r != contains {
		all = capped(all, mostLinks)
	}
	for _, text := range all {
		fmt.Fprintf(b, "- %s: %s\n", r, text)
	}
}

// capped returns the first items, and then one that counts the rest.
func capped(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
}

// legend is for the reader who has the folder, and not the manual.
const legend = "Each package has a note, which leads to those of its main types. Links leave tests out, and `uses` and `used_by` join only " +
	"what has a note; `sextant refs NAME` gives every use. After edits, `sextant export markdown` brings the notes up to date."

// indexBody lists the packages, the gaps, and the notes whose subjects are gone.
func (a *Atlas) indexBody(summaries *Summaries, orphans []*noteFile) string {
	var b strings.Builder
	b.WriteString("# Packages\n\n" + legend + "\n\n")
	for _, n := range a.Notes {
		if !n.IsPackage() {
			continue
		}
		about := cmp.Or(clip(n.doc(), longestLine), n.facts(0)+a.highlights(n))
		if s := summaries.Of(n.Subject); s != nil && s.Digest == n.Digest && n.doc() == "" {
			about = clip(s.Text, longestLine) + " (model-written)"
		}
		fmt.Fprintf(&b, "- [%s](%s): %s\n", code(n.Name()), href(indexFile, n.file), prose(about))
	}
	if len(a.Notes) == 0 {
		b.WriteString("There are no sources in an indexed language.\n")
	}
	a.writeGaps(&b)
	if len(orphans) > 0 {
		b.WriteString("\n## No longer in the repository\n\n")
	}
	for _, o := range orphans {
		fmt.Fprintf(&b, "- [%s](%s)\n", code(o.ID), href(indexFile, o.path))
	}
	return b.String()
}

// highlights names the most used parts of a package, for one whose authors say nothing of it.
func (a *Atlas) highlights(n *Note) string {
	const most = 4
	var names []string
	for _, sym := range a.leading(n.Subject) {
		if name := code(sym.Name); len(names) < most && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " See " + strings.Join(names, ", ") + "."
}

// writeGaps gives each cause once, with the first of its files.
func (a *Atlas) writeGaps(b *strings.Builder) {
	const mostPaths, longestReason = 8, 400
	if len(a.gaps) == 0 {
		return
	}
	paths := map[string][]string{}
	for _, gap := range a.gaps {
		reason := clip(gap.Reason, longestReason)
		paths[reason] = append(paths[reason], code(cmp.Or(gap.Path, ".")))
	}
	var causes []string
	for _, reason := range slices.Sorted(maps.Keys(paths)) {
		causes = append(causes, strings.Join(capped(paths[reason], mostPaths), ", ")+": "+prose(reason))
	}
	b.WriteString("\n## Why links may be missing\n\n- " + strings.Join(capped(causes, mostLinks), "\n- ") + "\n")
}

func orphanBody(o *noteFile) string {
	return fmt.Sprintf("# %s (removed)\n\nThis is no longer in [the repository](%s). The file stays for what you wrote in it; delete it when you are done.\n",
		code(o.ID), href(o.path, indexFile))
}

// href returns the address of one file of the folder in another.
func href(from, to string) string {
	relative, _ := filepath.Rel(path.Dir(from), to) // both are relative to the folder
	return strings.NewReplacer("(", "%28", ")", "%29").Replace((&url.URL{Path: filepath.ToSlash(relative)}).String())
}

var proseEscapes = strings.NewReplacer("<", "&lt;", "](", `]\(`, "![", `!\[`, "```", "\\`\\`\\`", "~~~", `\~\~\~`)

// prose keeps a comment or a model's text on one line, and from making markup, links or images.
func prose(text string) string {
	var b strings.Builder
	text = oneLine(text)
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "#") {
		b.WriteByte('\\')
	}
	parts := strings.Split(text, "`")
	if len(parts)%2 == 0 || strings.Contains(text, "``") || strings.Contains(text, "\\`") {
		return b.String() + proseEscapes.Replace(text)
	}
	for i := 0; i < len(parts); i += 2 { // the odd ones are code, where an escape would show
		parts[i] = proseEscapes.Replace(parts[i])
	}
	return b.String() + strings.Join(parts, "`")
}

// code returns a text as a code span.
func code(text string) string {
	text, fence := oneLine(text), "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool { return r <= ' ' || r == 0x7f }), " ")
}

const longestLine = 160

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
