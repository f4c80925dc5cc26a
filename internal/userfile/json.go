package userfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/sextant-nav/sextant/internal/jsonc"
)

// The functions of this file take JSON that may have comments and trailing commas. A blank text counts
// as an empty object. A path is a list of object keys.

// GetJSON decodes the value at path into target, and reports whether there is one.
func GetJSON(text string, path []string, target any) (bool, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return false, err
	}
	chain := doc.follow(path)
	if len(chain) <= len(path) {
		return false, nil
	}
	if err := decode(chain[len(path)], target); err != nil {
		return true, fmt.Errorf("%s doesn't have the expected form", strings.Join(path, "."))
	}
	return true, nil
}

// SetJSON returns text with value at path, making the objects that lead there.
func SetJSON(text string, path []string, value any) (string, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	chain := doc.follow(path)
	depth, last := len(chain)-1, chain[len(chain)-1]
	if depth == len(path) && sameJSON(last, value) {
		return text, nil
	}
	// A missing object is made first, and then filled.
	switch kind := last.Value.Kind(); {
	case depth == len(path):
		return doc.replace(last, value), nil
	case kind == 'n':
		return SetJSON(doc.replace(last, struct{}{}), path, value)
	case kind != '{':
		return "", fmt.Errorf("%s is not an object", strings.Join(path[:depth], "."))
	case depth < len(path)-1:
		return SetJSON(doc.insert(last, string(marshal(path[depth]))+": ", struct{}{}), path, value)
	}
	return doc.insert(last, string(marshal(path[depth]))+": ", value), nil
}

// RemoveJSON returns text without the value at path, and without the objects that held only that. It
// returns "" if nothing is left.
func RemoveJSON(text string, path []string) (string, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	chain := doc.follow(path)
	if len(chain) <= len(path) {
		return text, nil
	}
	return doc.prune(chain), nil
}

// AddToJSONArray returns text with value in the array at path: in place of the element that ours
// recognises by its JSON, or else at the end.
func AddToJSONArray(text string, path []string, value any, ours func(element []byte) bool) (string, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	switch chain := doc.followToElement(path, ours); {
	case len(chain) <= len(path) || chain[len(path)].Value.Kind() == 'n':
		return SetJSON(text, path, []any{value})
	case chain[len(path)].Value.Kind() != '[':
		return "", fmt.Errorf("%s is not an array", strings.Join(path, "."))
	case len(chain) == len(path)+1:
		return doc.insert(chain[len(path)], "", value), nil
	case sameJSON(chain[len(path)+1], value):
		return text, nil
	default:
		return doc.replace(chain[len(path)+1], value), nil
	}
}

// RemoveFromJSONArray undoes AddToJSONArray, and like RemoveJSON drops what that leaves empty.
func RemoveFromJSONArray(text string, path []string, ours func(element []byte) bool) (string, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	if chain := doc.followToElement(path, ours); len(chain) == len(path)+2 {
		return doc.prune(chain), nil
	}
	return text, nil
}

type jsonDocument struct {
	text string
	root hujson.Value
}

func parseJSON(text string) (*jsonDocument, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}" + newlineOf(text)
	}
	root, err := jsonc.Parse(append(parsable(text), '\n')) // it wants a last comment to end its line
	if err != nil {
		return nil, fmt.Errorf("not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it holds no JSON object")
	}
	return &jsonDocument{text, root}, nil
}

// follow returns the root and the values along path, as far as they exist. Of keys that are repeated
// the last counts, as it does for the programs that read these files.
func (d *jsonDocument) follow(path []string) []*hujson.Value {
	chain := []*hujson.Value{&d.root}
	for _, key := range path {
		var found *hujson.Value
		for _, item := range itemsOf(chain[len(chain)-1]) {
			if item.first != item.value && item.first.Value.(hujson.Literal).String() == key {
				found = item.value
			}
		}
		if found == nil {
			break
		}
		chain = append(chain, found)
	}
	return chain
}

func (d *jsonDocument) followToElement(path []string, match func([]byte) bool) []*hujson.Value {
	chain := d.follow(path)
	if last := chain[len(chain)-1]; len(chain) > len(path) && last.Value.Kind() == '[' {
		for _, item := range itemsOf(last) {
			if match(standard(item.value)) {
				return append(chain, item.value)
			}
		}
	}
	return chain
}

// An item is a member of an object, which starts with its name, or an element of an array.
type item struct{ first, value *hujson.Value }

// comma returns the offset of the comma after the item, if it has one.
func (it item) comma() int { return it.value.EndOffset + len(it.value.AfterExtra) }

func itemsOf(container *hujson.Value) (items []item) {
	switch v := container.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			items = append(items, item{&v.Members[i].Name, &v.Members[i].Value})
		}
	case *hujson.Array:
		for i := range v.Elements {
			items = append(items, item{&v.Elements[i], &v.Elements[i]})
		}
	}
	return items
}

func (d *jsonDocument) replace(old *hujson.Value, value any) string {
	return splice(d.text, old.StartOffset, old.EndOffset, d.format(value, d.indentAt(old.StartOffset)))
}

// insert adds a last item to a container, laid out like those before it.
func (d *jsonDocument) insert(container *hujson.Value, label string, value any) string {
	items, closing := itemsOf(container), container.EndOffset-1
	at := len(strings.TrimRight(d.text[:closing], " \t\r\n")) // after any last comment
	multiline := strings.ContainsAny(d.text[at:closing], "\r\n")
	outer := d.indentAt(container.StartOffset)
	if len(items) == 0 {
		indent := outer + d.indentUnit()
		part := "\n" + indent + label + d.format(value, indent)
		if !multiline {
			part += "\n" + outer
		}
		return splice(d.text, at, at, part)
	}

	last := items[len(items)-1]
	part := " " + label + string(marshal(value))
	if multiline {
		indent := d.indentAt(last.first.StartOffset)
		part = "\n" + indent + label + d.format(value, indent)
	}
	if d.text[last.comma()] == ',' {
		return splice(d.text, at, at, part+",")
	}
	return splice(splice(d.text, at, at, part), last.value.EndOffset, last.value.EndOffset, ",")
}

// prune cuts out the last value of chain, or the outermost container that holds nothing else.
func (d *jsonDocument) prune(chain []*hujson.Value) string {
	for i := len(chain) - 2; i >= 0; i-- {
		container := chain[i]
		text := d.cut(container, chain[i+1])
		inside := text[container.StartOffset+1 : container.EndOffset-1-(len(d.text)-len(text))]
		if strings.TrimSpace(inside) != "" {
			return text
		}
	}
	before, after := d.text[:d.root.StartOffset], d.text[d.root.EndOffset:]
	if strings.TrimSpace(before+after) == "" {
		return ""
	}
	return before + "{}" + after
}

// cut removes an item with the space before it and one comma. Comments around it stay.
func (d *jsonDocument) cut(container, value *hujson.Value) string {
	items := itemsOf(container)
	i := slices.IndexFunc(items, func(it item) bool { return it.value == value })
	it, text := items[i], d.text
	ownComma := text[it.comma()] == ','
	if ownComma {
		text = text[:it.comma()] + text[it.comma()+1:]
	}
	start, rest := it.first.StartOffset, text[value.EndOffset:]
	// The line end of a comment must stay, unless another follows.
	if !bytes.Contains(it.first.BeforeExtra, []byte("//")) || strings.IndexAny(strings.TrimLeft(rest, " \t"), "\r\n") == 0 {
		start = len(strings.TrimRight(text[:start], " \t\r\n"))
	}
	text = text[:start] + rest
	if !ownComma && i > 0 {
		comma := items[i-1].comma()
		text = text[:comma] + text[comma+1:]
	}
	return text
}

// indentAt returns the indentation of the line that holds offset.
func (d *jsonDocument) indentAt(offset int) string {
	line := d.text[strings.LastIndexAny(d.text[:offset], "\r\n")+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *jsonDocument) indentUnit() string {
	if items := itemsOf(&d.root); len(items) > 0 {
		return cmp.Or(d.indentAt(items[0].first.StartOffset), "  ")
	}
	return "  "
}

// format lays value out for a line that starts with indent. A list of strings stays on that line.
func (d *jsonDocument) format(value any, indent string) string {
	if words, ok := value.([]string); ok {
		return stringList(words)
	}
	var out bytes.Buffer
	_ = json.Indent(&out, marshal(value), indent, d.indentUnit()) // marshal gives valid JSON
	return out.String()
}

// stringList is valid as JSON and as TOML.
func stringList(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = string(marshal(word))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// marshal panics on a value that has no JSON form, which is a fault of the caller's code.
func marshal(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(out.Bytes())
}

func standard(value *hujson.Value) []byte {
	plain := value.Clone()
	plain.Minimize()
	return plain.Pack()
}

func decode(value *hujson.Value, target any) error { return json.Unmarshal(standard(value), target) }

func sameJSON(have *hujson.Value, want any) bool {
	var a, b any
	return decode(have, &a) == nil && json.Unmarshal(marshal(want), &b) == nil && reflect.DeepEqual(a, b)
}
