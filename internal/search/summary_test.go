package search

import "testing"

func TestParagraph(t *testing.T) {
	for comment, want := range map[string]string{
		"":                                  "",
		"// One.\n// Two.\n//\n// Three.":   "One. Two.",
		"/**\n * One.\n * @param a b\n */":  "One.",
		"/// # Title\n///\n/// One.":        "One.",
		"//go:noinline\n// One.":            "One.",
		"r\"\"\"One.\n\n    Two.\n\"\"\"":   "One.",
		"'''\n    One.\n    Two.\n    '''":  "One. Two.",
		"# One.\n# Two.":                    "One. Two.",
		"// returns \"what\" it was given.": "returns \"what\" it was given.",
	} {
		if got := Paragraph(comment); got != want {
			t.Errorf("Paragraph(%q) = %q, want %q", comment, got, want)
		}
	}
}
