package userfile

import (
	"strings"
	"testing"
)

type editFunc func(text string) (string, error)

// checkEdit checks that add turns each text into the one wanted, that adding again changes nothing,
// and that remove undoes it; all with either kind of line end.
func checkEdit(t *testing.T, add, remove editFunc, cases map[string]string) {
	t.Helper()
	for before, want := range cases {
		for _, newline := range []string{"\n", "\r\n"} {
			if newline != "\n" && !strings.Contains(before, "\n") {
				continue
			}
			before, want := strings.ReplaceAll(before, "\n", newline), strings.ReplaceAll(want, "\n", newline)
			if got, err := add(before); err != nil || got != want {
				t.Errorf("adding to %q:\n got %q, %v\nwant %q", before, got, err, want)
			}
			if got, err := add(want); err != nil || got != want {
				t.Errorf("adding again to %q: %q, %v", want, got, err)
			}
			if got, err := remove(want); err != nil || got != before {
				t.Errorf("removing from %q:\n got %q, %v\nwant %q", want, got, err, before)
			}
			if got, err := remove(before); err != nil || got != before {
				t.Errorf("removing again from %q: %q, %v", before, got, err)
			}
		}
	}
}

func checkRefuses(t *testing.T, edit editFunc, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got, err := edit(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %q, %v; want an error with %q", text, got, err, want)
		}
	}
}

func setJSON(text string) (string, error)    { return SetJSON(text, []string{"s", "us"}, 1) }
func removeJSON(text string) (string, error) { return RemoveJSON(text, []string{"s", "us"}) }

func TestJSONMember(t *testing.T) {
	checkEdit(t, setJSON, removeJSON, map[string]string{
		"":                                  "{\n  \"s\": {\n    \"us\": 1\n  }\n}\n",
		`{"s":{"z":0},"a":[]}`:              `{"s":{"z":0, "us": 1},"a":[]}`,
		`{"s":{"z":0},"s":{"y":0} } // c`:   `{"s":{"z":0},"s":{"y":0, "us": 1} } // c`,
		"{\n\t\"z\": 0\n}":                  "{\n\t\"z\": 0,\n\t\"s\": {\n\t\t\"us\": 1\n\t}\n}",
		"{\"s\": {\n  \"z\": 0, // c\n}}":   "{\"s\": {\n  \"z\": 0, // c\n  \"us\": 1,\n}}",
		"{\"s\": {\n  \"z\": 0 // \xe9\n}}": "{\"s\": {\n  \"z\": 0, // \xe9\n  \"us\": 1\n}}",
		"{\"s\": {\n  // none yet\n}}\n":    "{\"s\": {\n  // none yet\n  \"us\": 1\n}}\n",
		"// top\n{}\n":                      "// top\n{\n  \"s\": {\n    \"us\": 1\n  }\n}\n",
	})
	checkRefuses(t, setJSON, map[string]string{
		"{\n\"a\" 1}": "line 2", "[]": "no JSON object", `{"s": []}`: "s is not an object", "<<<<<<< HEAD\n{}": "not valid JSON",
	})
}

func TestJSONRemovalAfterTheUserMovedThings(t *testing.T) {
	for before, want := range map[string]string{
		"{\"s\": {\n  \"us\": 1,\n  \"z\": 0\n}}":      "{\"s\": {\n  \"z\": 0\n}}",
		"{\"s\": {\"z\": 0, // about z\n  \"us\": 1}}": "{\"s\": {\"z\": 0 // about z\n  }}",
	} {
		if got, err := removeJSON(before); err != nil || got != want {
			t.Errorf("%q gives %q, %v", before, got, err)
		}
	}
}

func TestJSONArray(t *testing.T) {
	path, ours := []string{"h"}, func(element []byte) bool { return strings.HasPrefix(string(element), `"us`) }
	add := func(text string) (string, error) { return AddToJSONArray(text, path, "us 2", ours) }
	checkEdit(t, add, func(text string) (string, error) { return RemoveFromJSONArray(text, path, ours) }, map[string]string{
		`{"a": 0}`:               `{"a": 0, "h": ["us 2"]}`,
		"{\"h\": [\n  \"z\"\n]}": "{\"h\": [\n  \"z\",\n  \"us 2\"\n]}",
	})
	if got, err := add(`{"h": ["us 1", "z"]}`); err != nil || got != `{"h": ["us 2", "z"]}` {
		t.Errorf("an older element gives %q, %v", got, err)
	}
	checkRefuses(t, add, map[string]string{`{"h": {}}`: "h is not an array"})
}

func TestTOMLTable(t *testing.T) {
	set := func(text string) (string, error) {
		return SetTOML(text, []string{"s", "us", "args"}, []string{`a "b"`})
	}
	remove := func(text string) (string, error) { return RemoveTOML(text, []string{"s", "us"}) }
	const table = "[s.us]\nargs = [\"a \\\"b\\\"\"]"
	checkEdit(t, set, remove, map[string]string{
		"":                          table + "\n",
		"x = 1":                     "x = 1\n\n" + table,
		"[s.z]\nx = 1\n# caf\xe9\n": "[s.z]\nx = 1\n# caf\xe9\n\n" + table + "\n",
	})
	checkRefuses(t, set, map[string]string{"\nx =": "line 2", "s = {z = 1}": "header of its own", "s.us.args = []": "header of its own"})

	const edited = "a = 1\n\n[s.us]\nargs = [\n  \"old\",\n]\nmine = 1\n\n[s.us.env]\nA = \"b\"\n\n# about z\n[z]\n"
	if got, err := set(edited); err != nil || got != strings.Replace(edited, "[s.us]\nargs = [\n  \"old\",\n]", table, 1) {
		t.Errorf("updating gives %q, %v", got, err)
	}
	if got, err := remove(edited); err != nil || got != "a = 1\n\n# about z\n[z]\n" {
		t.Errorf("removing gives %q, %v", got, err)
	}
}

func TestSection(t *testing.T) {
	setter := func(s Section) editFunc { return func(text string) (string, error) { return s.Set(text, "x\ny") } }
	plain := Section{Begin: "<b>", End: "<e>"}
	checkEdit(t, setter(plain), plain.Remove, map[string]string{
		"":             "<b>\nx\ny\n<e>\n",
		"no end":       "no end\n\n<b>\nx\ny\n<e>",
		"see <b>\n\n":  "see <b>\n\n\n<b>\nx\ny\n<e>\n",
		"caf\xe9\nb\n": "caf\xe9\nb\n\n<b>\nx\ny\n<e>\n",
	})
	script := Section{Begin: "<b>", End: "<e>", Header: "#!/bin/sh", AfterFirstLine: true}
	checkEdit(t, setter(script), script.Remove, map[string]string{
		"":                    "#!/bin/sh\n\n<b>\nx\ny\n<e>\n",
		"#!/bin/bash\nexit\n": "#!/bin/bash\n\n<b>\nx\ny\n<e>\nexit\n",
	})
	if got, err := plain.Set("a\n<b>\nold\n<e>\nb\n", "new"); err != nil || got != "a\n<b>\nnew\n<e>\nb\n" {
		t.Errorf("updating gives %q, %v", got, err)
	}
	checkRefuses(t, plain.Remove, map[string]string{"<b>\nmine\n": "once each", "<e>\n<b>\n": "once each", "<b>\n<b>\n<e>": "once each"})
}

// FuzzJSON checks that no edit of valid JSON gives invalid JSON, or touches another member.
func FuzzJSON(f *testing.F) {
	f.Add("{\"k\": [1], /* a */ \"s\": {\"z\": 0 // b\n, \"us\": 2,}}")
	f.Fuzz(func(t *testing.T, text string) {
		var before, after any
		if _, err := GetJSON(text, []string{"k"}, &before); err != nil {
			return
		}
		for _, edit := range []editFunc{removeJSON, setJSON, removeJSON} {
			next, err := edit(text)
			if err != nil {
				return
			}
			if _, err := GetJSON(next, []string{"k"}, &after); err != nil || string(marshal(before)) != string(marshal(after)) {
				t.Fatalf("%q became %q: %v", text, next, err)
			}
			text = next
		}
	})
}
