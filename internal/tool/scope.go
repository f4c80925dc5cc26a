package tool

import (
	"path"
	"strings"

	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/query"
)

// relative turns a path that a user gave into one from the root.
func (c *Call) relative(given string) (string, error) {
	clean := path.Clean(strings.ReplaceAll(given, `\`, "/"))
	if c.Engine != nil {
		clean = path.Clean(c.Engine.Tree.Relative(clean))
	}
	if path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../") {
		return "", Usagef("%s is outside the repository; give a path from its root", given)
	}
	return clean, nil
}

// scope returns the folder or file that the call's "in" names; "." without one.
func (c *Call) scope(g *query.Graph) (string, error) {
	return c.place(g, c.Args.String("in"))
}

// place returns the folder or file that a path or a sub-project's name stands for.
func (c *Call) place(g *query.Graph, given string) (string, error) {
	in, err := c.relative(given)
	if err != nil || in == "." {
		return in, err
	}
	for _, e := range g.Entries() {
		if pathname.Within(e.Path, in) {
			return in, nil
		}
	}
	if c.Engine != nil {
		for _, s := range c.Engine.Surveys() {
			for _, p := range s.Projects {
				if p.Name == given {
					return p.Root, nil
				}
			}
		}
		for _, file := range c.Engine.Tree.Files() {
			if pathname.Within(file, in) {
				return in, nil
			}
		}
	}
	return "", Usagef("%q is no folder, file or sub-project here; give a path from the root", given)
}
