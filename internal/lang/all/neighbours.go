package all

import (
	"slices"
	"strings"
	"unicode"
)

// platforms are the groups of languages that name each other's symbols with no
// declaration in between.
var platforms = [][]string{
	jvm,
	{"csharp", "fsharp", "vb", "razor"},
	{"elixir", "erlang", "gleam"},
	{"cpp", "cuda", "objective-c", "swift", "zig", "arduino", "assembly", "yacc"},
	{"cpp", "cython"},
	{"python", "cython", "notebook"},
	{"typescript", "node-script"},
}

var jvm = []string{"java", "kotlin", "scala", "groovy", "clojure", "jsp"}

// AreNeighbours reports whether two different languages can use each other's symbols.
func AreNeighbours(a, b string) bool {
	return a != b && slices.ContainsFunc(platforms, func(p []string) bool { return slices.Contains(p, a) && slices.Contains(p, b) })
}

// CanSee reports whether one file is able to name what another declares, as far as their
// paths tell. A Gradle script runs before the code that it builds is compiled.
func CanSee(user, declarer string) bool {
	isBuildLogic := strings.Contains(declarer, "buildSrc/") || strings.Contains(declarer, "build-logic/")
	return !strings.HasSuffix(user, ".gradle.kts") || isBuildLogic || user == declarer
}

// HasNeighbours reports whether any other language can use a language's symbols.
func HasNeighbours(name string) bool {
	return slices.ContainsFunc(platforms, func(p []string) bool { return slices.Contains(p, name) })
}

// Accessors returns the other names that a member has for a language's
// neighbours: on the JVM, one's getName is another's property name.
func Accessors(language, member string) []string {
	if !slices.Contains(jvm, language) || member == "" {
		return nil
	}
	for _, prefix := range []string{"get", "set", "is"} {
		if rest, ok := strings.CutPrefix(member, prefix); ok && rest != "" && unicode.IsUpper(rune(rest[0])) {
			return []string{strings.ToLower(rest[:1]) + rest[1:]}
		}
	}
	if language == "java" {
		return nil
	}
	title := strings.ToUpper(member[:1]) + member[1:]
	return []string{"get" + title, "set" + title}
}
