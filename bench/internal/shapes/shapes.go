// Package shapes generates projects that are large in one way only, at any size,
// so that the cost of each way can be seen apart.
package shapes

import (
	"fmt"
	"slices"
	"strings"
)

// Every project declares Target, and Start, which leads to it.
const (
	Target = "target"
	Start  = "step0"
)

// Files are texts by their paths.
type Files map[string]string

// Shape is one way in which a project of one language grows.
type Shape struct {
	Dimension, Language string
	// Usual is a size that large real projects have.
	Usual int
	// Resolved has language servers answer. Otherwise there is only syntax, and so only Sextant's own cost.
	Resolved bool
	// At returns the project at a size.
	At func(n int) Files
	// Before, if set, returns the last commit, which the project is a change of.
	Before func(n int) Files
}

// Name is what the shape is chosen by.
func (s Shape) Name() string { return s.Dimension + "/" + s.Language }

func repeat(n int, item func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(item(i))
	}
	return text.String()
}

func step(i int) string { return fmt.Sprint("step", i) }

func call(i int) string { return fmt.Sprintf("%s(%d)", Target, i) }

// copies is how many functions have a deep shape, since one alone costs too little to measure.
const copies = 10

func (d dialect) functions(n, offset int) string {
	return repeat(n, func(i int) string { return d.declare(step(i), d.do(call(i+offset))+d.do(step((i+1)%n)+"(0)")) })
}

func (d dialect) shapes() []Shape {
	one := func(body string) string { return d.declare(Start, body) }
	several := func(body string) string {
		return repeat(copies, func(i int) string { return d.declare(step(i), body) })
	}
	var shapes []Shape
	add := func(dimension string, usual int, items func(n int) string) {
		shapes = append(shapes, Shape{Dimension: dimension, Language: d.name, Usual: usual, At: func(n int) Files { return d.project(items(n)) }})
	}
	add("functions", 1000, func(n int) string { return d.functions(n, 0) })
	add("methods", 1000, func(n int) string {
		return one(d.do(call(0))) + fmt.Sprintf(d.class, repeat(n, func(i int) string { return fmt.Sprintf(d.method, step(i+1), d.do(call(i))) }))
	})
	add("statements", 2000, func(n int) string {
		return one(repeat(n, func(i int) string {
			return fmt.Sprintf(d.local, fmt.Sprint("v", i), call(i)) + d.do(fmt.Sprintf("%s(v%d)", Target, i/2))
		}))
	})
	add("line", 3000, func(n int) string {
		return one(d.do(fmt.Sprintf(d.list, strings.Repeat(Target+`("é"), `, n)+"0")))
	})
	add("sum", 200, func(n int) string {
		return several(fmt.Sprintf(d.local, "v", repeat(n, func(i int) string { return call(i) + " + " })+"0"))
	})
	add("else-if", 200, func(n int) string {
		chain := repeat(n, func(i int) string { return fmt.Sprintf(d.otherwise, i+1, d.do(call(i))) })
		return several(fmt.Sprintf(d.branch, 0, d.do(call(0))) + chain + d.end)
	})
	add("chain", 200, func(n int) string { return several(d.do(call(0) + strings.Repeat(".with("+call(1)+")", n))) })
	add("closures", 30, func(n int) string {
		before, after, _ := strings.Cut(d.closure, "%s")
		return several(d.do(strings.Repeat(Target+"("+before, n) + "0" + strings.Repeat(after+")", n)))
	})
	return shapes
}

// All returns every shape.
func All() []Shape {
	var all []Shape
	for _, d := range dialects {
		all = append(all, d.shapes()...)
	}
	golang, typescript, rust, python := dialects[0], dialects[1], dialects[2], dialects[3]
	for _, d := range []dialect{golang, typescript} {
		for _, s := range d.shapes() {
			if slices.Contains([]string{"functions", "line"}, s.Dimension) {
				s.Dimension, s.Usual, s.Resolved = s.Dimension+"-resolved", s.Usual/2, true
				all = append(all, s)
			}
		}
		all = append(all, Shape{
			Dimension: "diff", Language: d.name, Usual: 500,
			At:     func(n int) Files { return d.project(d.functions(n, 0)) },
			Before: func(n int) Files { return d.project(d.functions(n, 1)) },
		})
	}
	return append(all,
		golang.spread("files", 500, func(i int) string { return fmt.Sprintf("%s.go", step(i)) }, ""),
		typescript.spread("files", 500, func(i int) string { return fmt.Sprintf("part%d/%s.ts", i/10, step(i)) }, "import { target } from '../big';\n"),
		python.spread("files", 500, func(i int) string { return fmt.Sprintf("part%d/%s.py", i/10, step(i)) }, "from big import target\n"),
		rust.spread("files", 500, func(i int) string { return fmt.Sprintf("tests/%s.rs", step(i)) }, "use big::target;\n"),
		typescript.spread("folders", 30, func(i int) string { return strings.Repeat("d/", i+1) + "index.ts" }, ""),
		Shape{Dimension: "routes", Language: "go", Usual: 300, At: goRoutes},
		Shape{Dimension: "routes", Language: "typescript", Usual: 300, At: typescriptRoutes},
	)
}

// spread is the shape of one function in each of many files.
func (d dialect) spread(dimension string, usual int, path func(i int) string, imports string) Shape {
	return Shape{Dimension: dimension, Language: d.name, Usual: usual, At: func(n int) Files {
		files := d.project("")
		for i := range n {
			files[path(i)] = fmt.Sprintf(d.source, imports+d.declare(step(i), d.do(call(i))))
		}
		return files
	}}
}

func goRoutes(n int) Files {
	d := dialects[0]
	files := d.project(d.functions(n, 0))
	files["routes.go"] = "package big\n\nimport \"net/http\"\n\nfunc routes() {\n  mux := http.NewServeMux()\n" + repeat(n, func(i int) string {
		return fmt.Sprintf("  mux.HandleFunc(\"GET /r%d/{id}\", func(http.ResponseWriter, *http.Request) { %s(0) })\n  http.Get(\"http://big/r%d/1\")\n", i, step(i), i)
	}) + "}\n"
	return files
}

func typescriptRoutes(n int) Files {
	d := dialects[1]
	files := d.project(d.functions(n, 0))
	files["server.ts"] = "import express from 'express';\nimport * as big from './big';\nconst app = express();\n" +
		repeat(n, func(i int) string { return fmt.Sprintf("app.get('/r%d/:id', big.%s);\n", i, step(i)) })
	files["client.ts"] = repeat(n, func(i int) string { return fmt.Sprintf("export const get%d = () => fetch('/r%d/1');\n", i, i) })
	return files
}
