package notes

import (
	"cmp"
	"crypto/sha256"
	"fmt"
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
	b.WriteString(n.facts(users) + "\n\n## Key lines\n\n")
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
	if len(n.links[partOf]) == 0 {
		fmt.Fprintf(&b, "- %s: [the repository](%s)\n", partOf, href(n.file, indexFile))
	}
	for _, r := range relations {
		n.writeLinks(&b, r)
	}
	return b.String()
}

func (n *Note) writeLinks(b *strings.Builder, r relation) {
	var linked, named []string
	for _, l := range n.links[r] {
		if l.to == nil {
			named = append(named, code(l.name))
			continue
		}
		text := fmt.Sprintf("[%s](%s)", code(l.to.Name()), href(n.file, l.to.file))
		if !l.to.IsPackage() && l.to.Folder != n.Folder {
			text += " in " + code(l.to.Folder)
		}
		linked = append(linked, text)
	}
	slices.Sort(linked)
	slices.Sort(named)
	all := append(linked, named...)
	if len(all) > mostLinks && r != contains {
		all = append(all[:mostLinks], fmt.Sprintf("and %d more", len(all)-mostLinks))
	}
	for _, text := range all {
		fmt.Fprintf(b, "- %s: %s\n", r, text)
	}
}

// indexBody lists the packages, and the notes whose subjects are gone.
func (a *Atlas) indexBody(summaries *Summaries, orphans []*noteFile) string {
	var b strings.Builder
	b.WriteString("# Packages\n\n")
	for _, n := range a.Notes {
		if !n.IsPackage() {
			continue
		}
		about := clip(cmp.Or(n.doc(), n.facts(0)), longestLine)
		if s := summaries.Of(n.Subject); s != nil && s.Digest == n.Digest && n.doc() == "" {
			about = clip(s.Text, longestLine) + " (model-written)"
		}
		fmt.Fprintf(&b, "- [%s](%s): %s\n", code(n.Name()), href(indexFile, n.file), prose(about))
	}
	if len(a.Notes) == 0 {
		b.WriteString("There are no sources in an indexed language.\n")
	}
	if len(orphans) > 0 {
		b.WriteString("\n## No longer in the repository\n\n")
	}
	for _, o := range orphans {
		fmt.Fprintf(&b, "- [%s](%s)\n", code(o.ID), href(indexFile, o.path))
	}
	return b.String()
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
