package syntax

import (
	"slices"
	"strings"
	"testing"
)

func TestQueryCapturesWhatItsPredicatesAccept(t *testing.T) {
	query := NewQuery(javaScript, `
		(call_expression function: (identifier) @call (#not-any-of? @call "require" "log"))
		(function_declaration name: (identifier) @name (#match? @name "^[A-Z]")) @whole`)
	_, matches, err := query.Run("function App() { require(a); /* é */ run() }\nfunction helper() { stop() }")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range matches {
		got = append(got, m.Get("call").Text()+m.Get("name").Text()+m.Get("whole").Field("parameters").Text())
	}
	if want := []string{"run", "stop", "App()"}; !slices.Equal(got, want) {
		t.Errorf("captured %q, want %q", got, want)
	}
}

func TestInvalidQueriesSayWhy(t *testing.T) {
	for text, want := range map[string]string{
		`(no_such_node) @x`:                "no_such_node",
		`((identifier) @x (#odd? @x "a"))`: "#odd?",
	} {
		if _, _, err := NewQuery(javaScript, text).Run("a"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want one that names %s", text, err, want)
		}
	}
}
