package shapes

import (
	"fmt"
	"maps"
)

// dialect is how a language spells the few things that shapes are made of. Each
// format takes its parts in the order that the field's comment gives.
type dialect struct {
	name, file string
	manifests  Files
	// source is a file's items.
	source string
	// function and method are a name and statements; class is methods.
	function, method, class string
	// statement is an expression; local is a name and an expression; list is expressions with commas.
	statement, local, list string
	// branch and otherwise are a number and a statement; end closes their chain.
	branch, otherwise, end string
	// closure is an expression, as a function's result.
	closure string
}

var braces = dialect{
	source: "%s", statement: "  %s;\n", branch: "  if (x == %d) {\n%s  }", otherwise: " else if (x == %d) {\n%s  }", end: "\n",
}

func (d dialect) with(change func(*dialect)) dialect {
	change(&d)
	return d
}

var dialects = []dialect{
	braces.with(func(d *dialect) {
		d.name, d.file, d.source = "go", "big.go", "package big\n\n%s"
		d.manifests = Files{"go.mod": "module example.com/big\n\ngo 1.22\n"}
		d.function, d.method = "func %s(x any) int {\n%s  return 0\n}\n", "func (Big) %s(x any) {\n%s}\n"
		d.class, d.statement, d.local = "type Big struct{}\n\n%s", "  _ = %s\n", "  var %s = %s\n"
		d.list, d.closure = "[]any{%s}", "func() any { return %s }"
	}),
	braces.with(func(d *dialect) {
		d.name, d.file = "typescript", "big.ts"
		d.manifests = Files{"package.json": `{"name": "big"}`, "tsconfig.json": "{}"}
		d.function, d.method = "export function %s(x: unknown): number {\n%s  return 0;\n}\n", "%s(x: unknown) {\n%s}\n"
		d.class, d.local, d.list, d.closure = "export class Big {\n%s}\n", "  const %s = %s;\n", "[%s]", "() => %s"
	}),
	braces.with(func(d *dialect) {
		d.name, d.file = "rust", "src/lib.rs"
		d.manifests = Files{"Cargo.toml": "[package]\nname = \"big\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"}
		d.function, d.method = "pub fn %s<T>(x: T) -> i32 {\n%s  0\n}\n", "pub fn %s(x: i32) {\n%s}\n"
		d.class, d.local, d.list, d.closure = "pub struct Big;\nimpl Big {\n%s}\n", "  let %s = %s;\n", "vec![%s]", "|| %s"
	}),
	{
		name: "python", file: "big.py", source: "%s", function: "def %s(x):\n%s  return 0\n", method: " def %s(x):\n%s",
		class: "class Big:\n%s", statement: "  %s\n", local: "  %s = %s\n", list: "[%s]", closure: "lambda: %s",
		branch: "  if x == %d:\n %s", otherwise: "  elif x == %d:\n %s",
	},
	braces.with(func(d *dialect) {
		d.name, d.file, d.source = "java", "Outer.java", "class Outer {\n%s}\n"
		d.function, d.method = "static int %s(Object x) {\n%s  return 0;\n}\n", "void %s(Object x) {\n%s}\n"
		d.class, d.local, d.list, d.closure = "class Big {\n%s}\n", "  var %s = %s;\n", "of(%s)", "() -> %s"
	}),
	braces.with(func(d *dialect) {
		d.name, d.file = "cpp", "big.cpp"
		d.function, d.method = "int %s(int x) {\n%s  return 0;\n}\n", "void %s(int x) {\n%s}\n"
		d.class, d.local, d.list, d.closure = "class Big {\n%s};\n", "  auto %s = %s;\n", "of({%s})", "[] { return %s; }"
	}),
	// It stands for the languages that are only outlined.
	braces.with(func(d *dialect) {
		d.name, d.file, d.source = "csharp", "Outer.cs", "class Outer {\n%s}\n"
		d.function, d.method = "static int %s(object x) {\n%s  return 0;\n}\n", "void %s(object x) {\n%s}\n"
		d.class, d.local, d.list, d.closure = "class Big {\n%s}\n", "  var %s = %s;\n", "Of(%s)", "() => %s"
	}),
}

// project returns a project of one file, which declares Target and then the items.
func (d dialect) project(items string) Files {
	files := Files{d.file: fmt.Sprintf(d.source, d.declare(Target, "")+items)}
	maps.Copy(files, d.manifests)
	return files
}

func (d dialect) declare(name, body string) string { return fmt.Sprintf(d.function, name, body) }

func (d dialect) do(expression string) string { return fmt.Sprintf(d.statement, expression) }
