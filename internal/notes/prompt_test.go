package notes

import (
	"slices"
	"testing"

	"github.com/sextant-nav/sextant/internal/model"
)

func TestParseReply(t *testing.T) {
	for _, c := range []struct {
		reply, want string
		isCut       bool
		lines       []int
	}{
		{reply: "Summary: It adds.\nKey lines: 3, 1 and 7", want: "It adds.", lines: []int{3, 1, 7}},
		{reply: "Sure!\n\n**Summary:** It\nadds.\n\n**Key lines:**\n- 2: `x = 5`\n- Line 4\n- 99", want: "It adds.", lines: []int{2, 4}},
		{reply: "## Summary\nIt adds.\n## Key lines\n5, 5, 0", want: "It adds.", lines: []int{5}},
		{reply: "<think>Summary: no</think>It adds.", want: "It adds."},
		{reply: "```json\n{\"summary\": \"It adds.\", \"key_lines\": [1, 2]}\n```", want: "It adds.", lines: []int{1, 2}},
		{reply: "It adds.\n```go\nfunc Add()\n```", want: "It adds."},
		{reply: "It adds. It also su", isCut: true, want: "It adds."},
		{reply: "It never en", isCut: true},
		{reply: "<think>still thinking about it", isCut: true},
		{reply: `{"other": "shape of reply"}`},
		{reply: "Here is the package:\n\nPackage cart:\n\n```go\npackage cart\n```"},
		{reply: "Here it is:\nIt adds. These matter:\nKey lines: 2", want: "It adds.", lines: []int{2}},
		{reply: "It adds. It has three key lines:\n\n- `sum` is", want: "It adds."},
		{reply: "Key lines: 1"},
		{reply: "Let me see what it does.</think>\nIt adds.", want: "It adds."},
		{reply: "It adds.\nKey lines:\n1. **Line 7**: `add(x, 3)`\n2. 9", want: "It adds.", lines: []int{7, 9}},
		{reply: "It adds.\nKey lines:\n4. `sum := 0`\n8. `return sum`", want: "It adds.", lines: []int{4, 8}},
	} {
		got, err := parseReply(model.Reply{Text: c.reply, IsCut: c.isCut}, 10)
		if got.Text != c.want || !slices.Equal(got.Lines, c.lines) || (err != nil) != (c.want == "") {
			t.Errorf("%q gave %q, %v, %v", c.reply, got.Text, got.Lines, err)
		}
	}
}

func TestProseMakesNoMarkup(t *testing.T) {
	for text, want := range map[string]string{
		"a\n<!-- sextant:end -->\nb": "a &lt;!-- sextant:end --> b",
		"![x](http://a/b)":           `!\[x]\(http://a/b)`,
		"a `Vec<T>` and <i>":         "a `Vec<T>` and &lt;i>",
		"odd ` <i>":                  "odd ` &lt;i>",
		"[x]: http://a/b":            `\[x]: http://a/b`,
	} {
		if got := prose(text); got != want {
			t.Errorf("prose(%q) = %q, want %q", text, got, want)
		}
	}
}
