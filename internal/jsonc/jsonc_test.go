package jsonc

import (
	"strings"
	"testing"
)

func TestOnlyRealBracketsCountAsNesting(t *testing.T) {
	const n = MaxDepth + 1
	for text, isTooDeep := range map[string]bool{
		strings.Repeat("[", n):                        true,
		strings.Repeat(`["]",/*]*/`, n):               true,
		strings.Repeat("[//]\n", n):                   true,
		`["\"` + strings.Repeat("[", n) + `"]`:        false,
		"[" + strings.Repeat("{},", n) + "]":          false,
		"/*" + strings.Repeat("{", n) + "*/ {} // \n": false,
	} {
		if _, err := Standardize([]byte(text)); (err != nil) != isTooDeep || isTooDeep && !strings.Contains(err.Error(), "nests deeper") {
			t.Errorf("%.20s: %v", text, err)
		}
	}
}
